package sparkcat.folds

import java.util.Arrays

import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.{LongType, StructType}
import org.apache.spark.sql.{DataFrame, Dataset}
import org.apache.spark.storage.StorageLevel

import sparkcat.bytes.{GrowingBytes, Memory}
import sparkcat.keys.KeyIndex
import sparkcat.plan.Relations
import sparkcat.scan.{Scan, Tasks}

/**
 * A copy of a frame on the executors, made by the first job that reads it, with a number for each row.
 *
 * A number follows from the row's content and from how many equal rows came before it. So a partition
 * that is lost, and computed again in another order, gets the same ones.
 */
private final class StoredRows(original: Dataset[_]) {
  private val blocks = StoredRows.blocksOf(original.select("*"))

  val numbered: DataFrame = {
    val schema = original.schema.add("number", LongType, nullable = false)
    new Relations.Numbered(
      original.sparkSession,
      schema,
      Nil,
      StoredRows.read(blocks, schema)).frame
  }

  /** Without this call, the copy goes when the frame is garbage. */
  def free(): Unit = if (!blocks.context.isStopped) blocks.unpersist(blocking = false): Unit
}

private object StoredRows {
  // From half a megabyte, an array can take twice its size in the heap, unknown to Spark.
  private val BlockBytes = 1 << 17

  /** A block holds, for each row, its number, its length and its bytes. */
  private def blocksOf(frame: DataFrame): RDD[Array[Byte]] = {
    val schema = frame.schema
    Scan
      .executing(frame)(frame.queryExecution.toRdd)
      .mapPartitions(pack(_, schema))
      .setName("sparkcat training rows")
      .persist(StorageLevel.MEMORY_AND_DISK)
  }

  private def pack(rows: Iterator[InternalRow], schema: StructType): Iterator[Array[Byte]] = {
    lazy val toUnsafe = UnsafeProjection.create(schema)
    val turns = new Turns
    val partition = TaskContext.getPartitionId().toLong << 32
    val bytes = new GrowingBytes(1024)
    Iterator.unfold(()) { _ =>
      Tasks.stopIfCancelled()
      bytes.length = 0
      while (bytes.length < BlockBytes && rows.hasNext) {
        val row = rows.next() match {
          case unsafe: UnsafeRow => unsafe
          case other => toUnsafe(other)
        }
        val content = Memory.hash(row.getBaseObject, row.getBaseOffset, row.getSizeInBytes)
        bytes.putLong(content + (partition | turns.next(content)))
        bytes.putLong(row.getSizeInBytes.toLong)
        bytes.put(row.getBaseObject, row.getBaseOffset, row.getSizeInBytes)
      }
      Option.when(bytes.length > 0)((Arrays.copyOf(bytes.array, bytes.length), ()))
    }
  }

  private def read(blocks: RDD[Array[Byte]], schema: StructType)(
      positions: Seq[Int]): RDD[InternalRow] =
    blocks.mapPartitions { blocks =>
      val select = UnsafeProjection.create(
        positions.map(i => BoundReference(i, schema(i).dataType, schema(i).nullable)))
      val (row, number) = (new UnsafeRow(schema.size - 1), new SpecificInternalRow(Seq(LongType)))
      val whole = new JoinedRow(row, number)
      blocks.flatMap { bytes =>
        new Iterator[InternalRow] {
          private var at = Memory.ArrayStart
          override def hasNext: Boolean = at < Memory.ArrayStart + bytes.length
          override def next(): InternalRow = {
            number.setLong(0, Memory.long(bytes, at))
            row.pointTo(bytes, at + 16, Memory.long(bytes, at + 8).toInt)
            at += 16 + row.getSizeInBytes
            select(whole)
          }
        }
      }
    }
}

/** Counts the rows of each content. Once it is full, equal rows of a new content share a turn. */
private final class Turns {
  private val MaxContents = 1 << 20
  private val contents = KeyIndex(isLong = true)
  private val (inserter, finder) = (contents.inserter, contents.finder)
  private var counts = new Array[Int](16)

  def next(content: Long): Long = {
    val id = (if (contents.size < MaxContents) inserter else finder).ofLong(content)
    if (id < 0) 0
    else {
      if (id == counts.length) counts = Arrays.copyOf(counts, 2 * id)
      counts(id) += 1
      counts(id).toLong
    }
  }
}

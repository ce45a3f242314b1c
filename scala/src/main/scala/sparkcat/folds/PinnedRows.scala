package sparkcat.folds

import java.util.Arrays

import scala.collection.mutable

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{JoinedRow, SpecificInternalRow}
import org.apache.spark.sql.catalyst.expressions.{UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.types.IntegerType
import org.apache.spark.sql.{DataFrame, Dataset}
import org.apache.spark.storage.StorageLevel

import sparkcat.bytes.{GrowingBytes, Memory}
import sparkcat.plan.{Frames, Relations}
import sparkcat.scan.{Coder, Feed, Field, Scan, Tasks}

/**
 * Stores a frame whose rows may come in any order, and gives each a rank that it keeps.
 *
 * Ranks follow the rows' content, not their position, so a partition that is lost and computed
 * again in another order gets the same ones. Equal rows take neighbouring ranks. The stored blocks
 * go when the frame is garbage.
 */
private[sparkcat] object PinnedRows {
  private val BlockBytes = 1 << 20
  private val GroupBits = 11

  /**
   * Adds an int column `name`: the partition's number plus the row's rank in its partition, by
   * group first and then at random. `grouping` makes the coders that put `fields` in -1 to 2046.
   */
  def ranked(frame: Dataset[_], name: String, seed: Long, fields: Seq[Field])(
      grouping: () => Seq[Coder]): DataFrame = {
    val width = frame.schema.size
    val wide = frame.select(Frames.columns(frame) ++ fields.map(_.in(frame)): _*)
    val schema = wide.schema
    val (blocks, checksums) = Scan.executing(wide) {
      val blocks = wide.queryExecution.toRdd
        .mapPartitions { rows =>
          lazy val toUnsafe = UnsafeProjection.create(schema)
          val unsafe = rows.map {
            case row: UnsafeRow => row
            case row => toUnsafe(row)
          }
          pack(
            unsafe,
            seed,
            width,
            fields.lazyZip(grouping()).map((f, c) => new Feed(f.dataType, c)))
        }
        .setName("sparkcat training rows")
        .persist(StorageLevel.MEMORY_AND_DISK)
      (blocks, blocks.mapPartitions(all => Iterator(all.map(_._1.sum).sum)).collect())
    }
    val keys = blocks.mapPartitionsWithIndex((i, all) =>
      Iterator((i, Array.concat(all.map(_._1).toSeq: _*))))
    val rows = keys.zipPartitions(blocks) { (firstPass, blocks) =>
      val (partition, keys) = firstPass.next()
      require(
        keys.sum == checksums(partition),
        "The training rows were lost and came back different, so their folds are unknown. " +
          "Save or checkpoint the frame, then fit again."
      )
      withRanks(blocks, schema.size, partition, keys)
    }
    val stored = Relations.ofRows(frame.sparkSession, schema.add(name, IntegerType, false), rows)
    val columns = Frames.columns(stored)
    Frames.relabel(stored.select(columns.take(width) :+ columns.last: _*), frame)
  }

  /** The rows' sort keys, and the rows. */
  private type Block = (Array[Long], Array[Byte])

  private def pack(
      rows: Iterator[UnsafeRow],
      seed: Long,
      firstField: Int,
      grouping: Seq[Feed]): Iterator[Block] = Iterator.unfold(()) { _ =>
    Tasks.stopIfCancelled()
    val feeds = grouping.toArray
    val keys = new mutable.ArrayBuilder.ofLong
    val bytes = new GrowingBytes(1024)
    while (bytes.length < BlockBytes && rows.hasNext) {
      val row = rows.next()
      var group = 0
      feeds.indices.foreach(i => group = feeds(i).fromRow(row, firstField + i))
      val hash = Memory.hash(row.getBaseObject, row.getBaseOffset, row.getSizeInBytes)
      keys += (group + 1L) << (64 - GroupBits) | Memory.mix(hash + seed) >>> GroupBits
      bytes.putLong(row.getSizeInBytes.toLong)
      bytes.put(row.getBaseObject, row.getBaseOffset, row.getSizeInBytes)
    }
    Option.when(keys.length > 0)(((keys.result(), bytes.toArray), ()))
  }

  private def withRanks(
      blocks: Iterator[Block],
      width: Int,
      partition: Int,
      keys: Array[Long]): Iterator[InternalRow] = {
    Arrays.sort(keys)
    val taken = new Array[Int](keys.length)
    val row = new UnsafeRow(width)
    val rank = new SpecificInternalRow(Seq(IntegerType))
    val joined = new JoinedRow(row, rank)
    blocks.flatMap { case (blockKeys, bytes) =>
      var at = Memory.ArrayStart
      blockKeys.iterator.map { key =>
        val size = Memory.long(bytes, at)
        row.pointTo(bytes, at + 8, size.toInt)
        at += 8 + size
        val first = firstIndexOf(keys, key)
        rank.setInt(0, partition + first + taken(first))
        taken(first) += 1
        joined
      }
    }
  }

  private def firstIndexOf(sorted: Array[Long], key: Long): Int = {
    var low = 0
    var high = sorted.length
    while (low < high) {
      val middle = (low + high) >>> 1
      if (sorted(middle) < key) low = middle + 1 else high = middle
    }
    low
  }
}

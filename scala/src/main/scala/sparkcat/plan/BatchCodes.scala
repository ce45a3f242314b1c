package sparkcat.plan

import java.util.IdentityHashMap

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector
import org.apache.spark.sql.types.IntegerType
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

import sparkcat.scan.{Cursor, Feed, Pending}

/** The coder of one input of a kernel. */
private[sparkcat] final case class CoderOf(factory: KernelFactory, input: Int)

/**
 * Gives the `kept` columns of each batch, then each of the `keys` as its coder answers it. Taken a
 * column at a time, one table stays in the CPU's cache, and a large one overlaps its misses.
 */
private[sparkcat] final case class BatchCodesExec(
    output: Seq[Attribute],
    keys: Seq[Attribute],
    coders: Seq[CoderOf],
    child: SparkPlan)
    extends SparkPlan {
  private def kept = output.dropRight(keys.size)

  override def nodeName: String = "SparkcatCodes"
  override def children: Seq[SparkPlan] = Seq(child)
  override def supportsColumnar: Boolean = true
  override def producedAttributes: AttributeSet = AttributeSet(output.takeRight(keys.size))
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override protected def stringArgs: Iterator[Any] = Iterator(keys)

  override protected def withNewChildrenInternal(replaced: IndexedSeq[SparkPlan]): SparkPlan =
    copy(child = replaced.head)

  override protected def doExecute(): RDD[InternalRow] =
    throw new IllegalStateException(s"$nodeName gives only batches")

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = {
    val ordinals = child.output.map(_.exprId).zipWithIndex.toMap
    val keptAt = kept.map(column => ordinals(column.exprId))
    val coded = keys.lazyZip(coders).map((key, of) => (ordinals(key.exprId), key.dataType, of))
    child.executeColumnar().mapPartitions { batches =>
      val kernels = new IdentityHashMap[KernelFactory, Kernel]
      val vectors = coded.map { case (ordinal, dataType, of) =>
        val kernel = kernels.computeIfAbsent(of.factory, _.newKernel())
        new CodeVector(ordinal, new Feed(dataType, kernel.coders(of.input)))
      }
      val scratch = new CodeVector.Scratch
      batches.map { batch =>
        vectors.foreach(_.load(batch, scratch))
        new ColumnarBatch((keptAt.map(batch.column) ++ vectors).toArray, batch.numRows)
      }
    }
  }
}

/** The codes of one column. Spark's constant vector supplies the methods of all other types. */
private final class CodeVector(ordinal: Int, feed: Feed)
    extends ConstantColumnVector(0, IntegerType) {
  private var codes = Array.emptyIntArray
  private var refused: ColumnVector = _

  override def getInt(row: Int): Int =
    if (refused == null) codes(row) else feed.fromVector(refused, row)

  def load(batch: ColumnarBatch, scratch: CodeVector.Scratch): Unit = {
    val (keys, size) = (batch.column(ordinal), batch.numRows)
    if (codes.length < size) codes = new Array(size)
    if (scratch.rows.length < size) scratch.rows = Array.range(0, size)
    refused = null
    try
      for (from <- 0 until size by Cursor.MaxRows) {
        val count = math.min(Cursor.MaxRows, size - from)
        feed.fromVector(keys, scratch.rows, from, count, scratch.chunk, scratch.pending)
        System.arraycopy(scratch.chunk, 0, codes, from, count)
      }
    catch {
      // Only a row that is read may fail the query, and under a limit this one may never be.
      case _: IllegalArgumentException => refused = keys
    }
  }
}

private object CodeVector {
  final class Scratch {
    var rows: Array[Int] = Array.emptyIntArray
    val chunk: Array[Int] = new Array[Int](Cursor.MaxRows)
    val pending: Pending = new Pending
  }
}

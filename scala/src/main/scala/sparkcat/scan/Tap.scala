package sparkcat.scan

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector
import org.apache.spark.sql.types.LongType
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

/** Gives the `kept` columns of each batch, and a number for each row. */
private final case class TapExec(kept: Seq[Attribute], added: Seq[Attribute], child: SparkPlan)
    extends BatchOperator {

  override protected def withNewChildrenInternal(replaced: IndexedSeq[SparkPlan]): SparkPlan =
    copy(child = replaced.head)

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = {
    val keptAt = kept.map(ordinalOf)
    child.executeColumnar().mapPartitions(new Tap(_, keptAt))
  }
}

/** Numbers rows by batch and position, and warns its listener before a batch is overwritten. */
private final class Tap(batches: Iterator[ColumnarBatch], keptAt: Seq[Int])
    extends Iterator[ColumnarBatch] {
  private val numbers = new RowNumbers
  private var batch: ColumnarBatch = _
  private var beforeNext: () => Unit = () => ()
  Tap.ofTask.set(this)
  Tap.ofTask.clearAtTaskEnd()

  def current(number: Long): ColumnarBatch =
    if (batch != null && number == numbers.batch) batch
    else
      throw new IllegalStateException(
        s"Spark handed on a row after its batch was gone. Set ${FastPaths.Setting} to false.")

  override def hasNext: Boolean = {
    leave()
    batches.hasNext
  }

  override def next(): ColumnarBatch = {
    leave()
    batch = batches.next()
    numbers.batch += 1
    new BorrowedBatch(keptAt.map(batch.column) :+ numbers, batch.numRows)
  }

  private def leave(): Unit = {
    beforeNext()
    batch = null
  }
}

private object Tap {
  private val ofTask = new TaskLocal[Tap]

  /** See [[VectorFeed.rehearse]]. */
  def rehearse(): Unit = new BorrowedBatch(Seq(new RowNumbers), 0).close()

  def listen(beforeNext: () => Unit): Tap = {
    val tap = ofTask.get
    tap.beforeNext = beforeNext
    tap
  }
}

/** Spark's constant vector supplies the methods of all other types. */
private final class RowNumbers extends ConstantColumnVector(0, LongType) {
  var batch = 0L

  override def getLong(row: Int): Long = batch << 32 | row
}

/** Its vectors are still read after Spark has done with it. Their source frees them. */
private final class BorrowedBatch(vectors: Seq[ColumnVector], rows: Int)
    extends ColumnarBatch(vectors.toArray, rows)
    with Freeable {
  override def close(): Unit = ()
  override def closeIfFreeable(): Unit = ()
}

/** Spark 3.5 gained this method in a patch release. */
private trait Freeable {
  def closeIfFreeable(): Unit
}

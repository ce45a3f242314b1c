package sparkcat.plan

import org.apache.spark.sql.execution.vectorized.ConstantColumnVector
import org.apache.spark.sql.types.{DataType, IntegerType}
import org.apache.spark.sql.vectorized.ColumnarBatch

import sparkcat.scan.{Chosen, Coder, Cursor, FastPaths, Feed, VectorFeed}

/**
 * The codes of one column. It never fails, as a filter or join above may drop the row: a refused
 * value leaves its error with [[Refusals]]. Spark's constant vector supplies all other getters.
 */
private final class CodeVector(ordinal: Int, keyType: DataType, coders: CoderFactory)
    extends ConstantColumnVector(0, IntegerType)
    with Runnable {
  private lazy val coder = coders.newCoder(strict = false)
  private lazy val ofVectors = new VectorFeed(keyType, coder)
  private lazy val ofRows = new Feed(keyType, coder)
  private lazy val mark = Refusals.newMark(this)
  private var batch: ColumnarBatch = _
  private var codes = Array.emptyIntArray
  private var isCoded = false
  private var size, reads, refusedRow = 0

  override def getInt(row: Int): Int = {
    reads += 1
    val code = if (isCoded) codes(row) else codeOf(row)
    if (code != Coder.Refused) code
    else {
      refusedRow = row
      mark
    }
  }

  override def run(): Unit =
    new Feed(keyType, coders.newCoder(strict = true)).fromRow(batch.getRow(refusedRow), ordinal)

  /** Where few rows of the last batch were read, rows are coded only as they are asked for. */
  def load(next: ColumnarBatch, chosen: Chosen): Unit = {
    val isDense = reads >= size / CodeVector.SparseBelow
    batch = next
    size = batch.numRows
    reads = 0
    if (codes.length < size) codes = new Array(size)
    isCoded = isDense && FastPaths.batchOperator.attempt(Some(codeAll(chosen))).contains(true)
  }

  private def codeAll(chosen: Chosen): Boolean =
    try {
      for (from <- 0 until size by Cursor.MaxRows)
        ofVectors.codeAll(
          batch.column(ordinal),
          chosen.run(from, math.min(Cursor.MaxRows, size - from)),
          codes,
          from)
      true
    } catch { case _: IllegalArgumentException => false }

  /** Through Spark's public rows, so that it works where reading by column does not link. */
  private def codeOf(row: Int): Int =
    try ofRows.fromRow(batch.getRow(row), ordinal)
    catch { case _: IllegalArgumentException => Coder.Refused }
}

private object CodeVector {
  private final val SparseBelow = 8

  /** See [[VectorFeed.rehearse]]. */
  def rehearse(): Unit = {
    VectorFeed.rehearse()
    new ColumnarBatch(Array(new CodeVector(0, IntegerType, null)), 0).close()
  }
}

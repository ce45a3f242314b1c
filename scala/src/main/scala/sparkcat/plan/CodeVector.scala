package sparkcat.plan

import org.apache.spark.sql.execution.vectorized.ConstantColumnVector
import org.apache.spark.sql.types.{DataType, IntegerType}
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

import sparkcat.scan.{Chosen, Coder, Cursor, VectorFeed}

/**
 * The codes of one column. It never fails, as a filter or join above may drop the row: a refused
 * value leaves its error with [[Refusals]]. Spark's constant vector supplies all other getters.
 */
private final class CodeVector(ordinal: Int, keyType: DataType, coders: CoderFactory)
    extends ConstantColumnVector(0, IntegerType)
    with Runnable {
  private lazy val feed = new VectorFeed(keyType, coders.newCoder(strict = false))
  private lazy val mark = Refusals.newMark(this)
  private var keys: ColumnVector = _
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
    new VectorFeed(keyType, coders.newCoder(strict = true)).codeOf(keys, refusedRow)

  /** Where few rows of the last batch were read, rows are coded only as they are asked for. */
  def load(batch: ColumnarBatch, chosen: Chosen): Unit = {
    isCoded = reads >= size / CodeVector.SparseBelow
    keys = batch.column(ordinal)
    size = batch.numRows
    reads = 0
    if (codes.length < size) codes = new Array(size)
    if (isCoded)
      try
        for (from <- 0 until size by Cursor.MaxRows)
          feed.codeAll(keys, chosen.run(from, math.min(Cursor.MaxRows, size - from)), codes, from)
      catch { case _: IllegalArgumentException => isCoded = false }
  }

  private def codeOf(row: Int): Int =
    try feed.codeOf(keys, row)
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

package sparkcat.scan

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

/** Where a field is found: in a column of the batches, or else in the rows that Spark computes. */
private final case class Place(inBatch: Boolean, ordinal: Int)

/** Codes a reader of one batch column for many rows at once, and any other a row at a time. */
private abstract class BatchCursor(places: Map[Field, Place]) extends Cursor {
  protected final val chosen = new Chosen
  private var batch: ColumnarBatch = _
  private var byColumn, byRow: Array[Part] = _

  /** The most that the readers by column take from one row of this batch. */
  protected final var rowBytes = 0L

  private final class Part(field: Field, coder: Coder, val codes: Array[Int]) {
    val Place(inBatch, ordinal) = places(field)
    val ofVectors: VectorFeed = if (inBatch) new VectorFeed(field.dataType, coder, meter) else null
    val ofRows = new Feed(field.dataType, coder, meter)
    var vector: ColumnVector = _
  }

  final override protected def bind(readers: Array[Reader]): Unit = {
    def parts(of: Array[Reader]) =
      of.flatMap(reader => reader.fields.lazyZip(reader.coders).map(new Part(_, _, reader.codes)))
    val (whole, others) = readers.partition(_.fields.map(places(_).inBatch) == Seq(true))
    byColumn = parts(whole)
    byRow = parts(others)
    if (batch != null) enter(batch)
  }

  protected final def readsByRow: Boolean = byRow.length > 0

  protected final def enter(next: ColumnarBatch): Unit = {
    batch = next
    rowBytes = 0
    for (part <- byRow) if (part.inBatch) part.vector = batch.column(part.ordinal)
    for (part <- byColumn) {
      part.vector = batch.column(part.ordinal)
      rowBytes += part.ofVectors.longest(part.vector, batch.numRows)
    }
  }

  protected final def codeRow(inBatch: Int, computed: InternalRow, at: Int): Unit = {
    var i = 0
    while (i < byRow.length) {
      val part = byRow(i)
      part.codes(at) =
        if (part.inBatch) part.ofVectors.codeOf(part.vector, inBatch)
        else part.ofRows.fromRow(computed, part.ordinal)
      i += 1
    }
    meter.bytes += rowBytes
  }

  protected final def codeChosen(at: Int): Unit =
    for (part <- byColumn) part.ofVectors.codeAll(part.vector, chosen, part.codes, at)
}

/** Reads every row of the batches. */
private final class WholeBatchCursor(batches: Iterator[ColumnarBatch], places: Map[Field, Place])
    extends BatchCursor(places) {
  private var position, size = 0

  override protected def fill(limit: Int): Int = {
    while (position == size && batches.hasNext) {
      val batch = batches.next()
      enter(batch)
      position = 0
      size = batch.numRows
    }
    val most = math.min(limit, size - position)
    var count = if (readsByRow) 0 else math.min(most, (1 + Cursor.MaxBytes / (rowBytes + 1)).toInt)
    while (readsByRow && count < most && meter.bytes < Cursor.MaxBytes) {
      codeRow(position + count, null, count)
      count += 1
    }
    chosen.run(position, count)
    if (count > 0) codeChosen(0)
    position += count
    count
  }
}

/**
 * Reads the rows that Spark's filters and joins let through. Each brings the number that the [[Tap]]
 * below them gave it, by which its keys are found in the batch, never decoded.
 */
private final class TappedCursor(
    rows: Iterator[InternalRow],
    numberAt: Int,
    places: Map[Field, Place])
    extends BatchCursor(places) {
  private val picked = new Array[Int](Cursor.MaxRows)
  private var tap: Tap = _
  private var entered = -1L
  private var count, coded = 0

  override protected def fill(limit: Int): Int = {
    count = 0
    coded = 0
    while (count < limit && meter.bytes < Cursor.MaxBytes && rows.hasNext) {
      val row = rows.next()
      val number = row.getLong(numberAt)
      if (number >>> 32 != entered) follow(number >>> 32)
      picked(count) = number.toInt
      codeRow(number.toInt, row, count)
      count += 1
    }
    catchUp()
    count
  }

  private def follow(batch: Long): Unit = {
    if (tap == null) tap = Tap.listen { () =>
      catchUp()
      entered = -1
    }
    enter(tap.current(batch))
    entered = batch
  }

  private def catchUp(): Unit = if (coded < count) {
    chosen.among(picked, coded, count - coded)
    codeChosen(coded)
    coded = count
  }
}

package sparkcat.scan

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.vectorized.ColumnarBatch

/** Fields whose coders see each row in turn. `codes` gets the last coder's answer for each row. */
private[sparkcat] final class Reader(val fields: Seq[Field], val coders: Seq[Coder]) {
  val codes: Array[Int] = new Array[Int](Cursor.MaxRows)
  val feeds: Array[Feed] =
    fields.lazyZip(coders).map((field, coder) => new Feed(field.dataType, coder)).toArray
  var ordinals: Array[Int] = _
}

/** One partition of a [[Scan]], taken a chunk of rows at a time. */
private[sparkcat] sealed abstract class Cursor(ordinals: Map[Field, Int]) {

  /** Gives at most `limit` rows to the readers, and says how many. Zero is the end. */
  final def read(readers: Array[Reader], limit: Int): Int = {
    for (reader <- readers if reader.ordinals == null)
      reader.ordinals = reader.fields.map(ordinals).toArray
    fill(readers, math.min(limit, Cursor.MaxRows))
  }

  protected def fill(readers: Array[Reader], limit: Int): Int
}

private[sparkcat] object Cursor {
  final val MaxRows = 1024
}

private final class RowCursor(rows: Iterator[InternalRow], ordinals: Map[Field, Int])
    extends Cursor(ordinals) {

  override protected def fill(readers: Array[Reader], limit: Int): Int = {
    var count = 0
    while (count < limit && rows.hasNext) {
      val row = rows.next()
      var r = 0
      while (r < readers.length) {
        val reader = readers(r)
        var i = 0
        while (i < reader.feeds.length) {
          reader.codes(count) = reader.feeds(i).fromRow(row, reader.ordinals(i))
          i += 1
        }
        r += 1
      }
      count += 1
    }
    count
  }
}

/** The filter and projection that stand between batches of `input` and the scanned fields. */
private final case class BatchView(
    input: Seq[Attribute],
    values: Seq[Expression],
    condition: Option[Expression])

private final class BatchCursor(
    batches: Iterator[ColumnarBatch],
    view: BatchView,
    ordinals: Map[Field, Int],
    partition: Int)
    extends Cursor(ordinals) {

  private val vectorOf = view.values.map {
    case attribute: Attribute => view.input.indexWhere(_.exprId == attribute.exprId)
    case _ => -1
  }.toArray
  private val computed = view.values.map {
    case _: Attribute => null
    case value => UnsafeProjection.create(Seq(value), view.input)
  }.toArray
  private val predicate = view.condition.map(Predicate.create(_, view.input)).orNull
  if (predicate != null) predicate.initialize(partition)

  private val pending = new Pending
  private var batch: ColumnarBatch = _
  private var rows = Array.emptyIntArray
  private var selected = 0
  private var position = 0

  override protected def fill(readers: Array[Reader], limit: Int): Int = {
    while (position == selected && batches.hasNext) select(batches.next())
    val count = math.min(limit, selected - position)
    if (count > 0) readers.foreach { reader =>
      val vector = vectorOf(reader.ordinals(0))
      if (reader.feeds.length == 1 && vector >= 0)
        reader
          .feeds(0)
          .fromVector(batch.column(vector), rows, position, count, reader.codes, pending)
      else fillByRow(reader, count)
    }
    position += count
    count
  }

  private def fillByRow(reader: Reader, count: Int): Unit = {
    var at = 0
    while (at < count) {
      val row = rows(position + at)
      var i = 0
      while (i < reader.feeds.length) {
        val ordinal = reader.ordinals(i)
        reader.codes(at) =
          if (vectorOf(ordinal) >= 0)
            reader.feeds(i).fromVector(batch.column(vectorOf(ordinal)), row)
          else reader.feeds(i).fromRow(computed(ordinal)(batch.getRow(row)), 0)
        i += 1
      }
      at += 1
    }
  }

  private def select(next: ColumnarBatch): Unit = {
    batch = next
    position = 0
    if (rows.length < batch.numRows) rows = Array.range(0, batch.numRows)
    if (predicate == null) selected = batch.numRows
    else {
      selected = 0
      var row = 0
      while (row < batch.numRows) {
        rows(selected) = row
        if (predicate.eval(batch.getRow(row))) selected += 1
        row += 1
      }
    }
  }
}

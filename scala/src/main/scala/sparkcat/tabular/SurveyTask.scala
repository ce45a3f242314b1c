package sparkcat.tabular

import java.lang.Float.floatToIntBits
import java.util.Arrays

import org.apache.spark.TaskContext
import org.apache.spark.sql.types.NumericType

import sparkcat.aggregation.ChunkReader
import sparkcat.bytes.Memory
import sparkcat.keys.KeyHash
import sparkcat.scan.{Cursor, NumberColumn, Reader}
import sparkcat.statistics.Chunk

/**
 * Profiles the columns of one partition, and keeps the `capacity` rows of lowest priority up to `bound`.
 * A row's priority is its hash, so the sample is the same however the rows lie. A repeat draws anew.
 */
private final class SurveyTask(job: SurveyJob, capacity: Int, private var bound: Int) {
  import SurveyJob._

  private val hashers = job.columns.map(_ => new KeyHash).toArray
  private val keys = job.columns
    .lazyZip(hashers.toSeq)
    .map((in, hasher) => new Reader(in.fields.head, in.parts.head.coder(hasher)))
  private val numbers = job.columns
    .map(in => if (in.dataType.isInstanceOf[NumericType]) new NumberColumn else null)
    .toArray
  private val groups =
    job.foldCol.toSeq.flatMap(_.parts).map(part => new Reader(part.field, part.coder(new KeyHash)))
  private val chunks = new ChunkReader(job.measures)
  private val readers = (keys ++ groups ++ chunks.readers ++
    job.columns.zip(numbers).collect {
      case (in, column) if column != null => new Reader(in.fields.head, column)
    }).toArray
  private val codes = keys.map(_.codes).toArray

  private val profiles = Array.fill(codes.length)(ColumnProfile.empty)
  private val hashes = new Array[Long](Cursor.MaxRows)
  private val recent = new Array[Long](1 << 16)
  private var sample = new Array[Int](job.width * 64)
  private var kept = 0
  private var rows = 0L

  def run(cursor: Cursor): Found = {
    for (count <- Iterator.continually(cursor.read(readers, Cursor.MaxRows)).takeWhile(_ > 0)) {
      val chunk = chunks.finish(count)
      Arrays.fill(hashes, job.seed)
      for (i <- codes.indices) profile(i, count)
      for (row <- 0 until count) if (chunk.weights(row) > 0) offer(chunk, row)
      for (column <- numbers if column != null) column.rewind()
      rows += count
    }
    thin()
    for (i <- profiles.indices)
      ColumnProfile.noteKeys(profiles(i), hashers(i).keys, hashers(i).bytes)
    (
      Array(rows.toDouble, bound.toDouble, kept / (bound + 1.0)),
      profiles,
      Arrays.copyOf(sample, kept * job.width))
  }

  private def profile(column: Int, count: Int): Unit = {
    val own = codes(column)
    var row = 0
    while (row < count) {
      hashes(row) = Memory.stir(hashes(row) + own(row))
      row += 1
    }
    ColumnProfile.add(profiles(column), own, Option(numbers(column)).map(_.values), count)
  }

  private def offer(chunk: Chunk, row: Int): Unit = {
    val label =
      if (job.measures.label.exists(_.isContinuous)) chunk.numbers(row)
      else if (chunk.classes == null) 0
      else chunk.classes(row).toDouble
    val hash = Memory.mix(hashes(row) + java.lang.Double.doubleToLongBits(label))
    val slot = hash.toInt & recent.length - 1
    val drawn =
      if (recent(slot) != hash) hash
      else Memory.mix(hash + (TaskContext.getPartitionId().toLong << 40) + rows + row)
    recent(slot) = hash
    val priority = (drawn >>> 33).toInt
    if (priority <= bound) {
      val at = kept * job.width
      if (at == sample.length) sample = Arrays.copyOf(sample, 2 * at)
      sample(at + Priority) = priority
      sample(at + RowWeight) = floatToIntBits(chunk.weights(row).toFloat)
      val labelBits = java.lang.Double.doubleToLongBits(label)
      sample(at + LabelHigh) = (labelBits >>> 32).toInt
      sample(at + LabelLow) = labelBits.toInt
      sample(at + Group) =
        groups.foldLeft(0L)((all, group) => Memory.mix(all + group.codes(row))).toInt
      for (i <- codes.indices) {
        sample(at + FirstColumn + 2 * i) = codes(i)(row)
        if (numbers(i) != null)
          sample(at + FirstColumn + 2 * i + 1) = floatToIntBits(numbers(i).values(row).toFloat)
      }
      kept += 1
      if (kept > capacity * 1.5) thin()
    }
  }

  private def thin(): Unit = if (kept > capacity) {
    val priorities = Array.tabulate(kept)(row => sample(row * job.width))
    Arrays.sort(priorities)
    bound = priorities(capacity) - 1
    val before = kept
    kept = 0
    for (row <- 0 until before) if (sample(row * job.width) <= bound) {
      System.arraycopy(sample, row * job.width, sample, kept * job.width, job.width)
      kept += 1
    }
  }
}

package sparkcat.aggregation

import sparkcat.bytes.{GrowingBytes, Memory}
import sparkcat.scan.{Cursor, Sink, Slices}
import sparkcat.statistics.{Statistic, Table}

/**
 * Tables on the wire: plain bytes, so that no serializer needs to know them.
 *
 * A shard is a row count, then for each table its records and an end mark. A record is a key, then
 * for each fold with any weight its number and its cell, then an end mark.
 */
private object Shards {
  private final val End = -1
  private final val NullKey = -2
  private final val LongKey = -3

  /** A key's shard. By the high half of the hash, as tables take their slots from the low half. */
  def of(table: Table, id: Int, count: Int): Int =
    ((table.index.hashOf(id) >>> 32) * count >>> 32).toInt

  /** Deals the keys out by hash, so that a key lands in the same shard from every task. */
  def split(tally: Tally, count: Int): Iterator[(Int, Array[Byte])] = {
    val estimate = tally.tables.map(t => t.index.keyBytes + t.size * (12L + 8 * t.cellWidth)).sum
    val writers = Array.tabulate(count) { shard =>
      new Writer(if (shard == 0) tally.rows else 0, estimate / count)
    }
    for (table <- tally.tables) {
      var id = 0
      while (id < table.size) {
        writers(of(table, id, count)).record(table, id)
        id += 1
      }
      writers.foreach(_.endTable())
    }
    Iterator.range(0, count).map(shard => (shard, writers(shard).bytes.toArray))
  }

  /** The keys that the job's limits keep, and for each table their number and their bytes. */
  def select(tally: Tally): (Array[Long], Array[Byte]) = {
    val writer = new Writer(tally.rows, 0)
    val sizes = tally.tables.zip(tally.job.tables).flatMap { case (table, key) =>
      val ids = key.limits.stored(table)
      writer.keyBytes = 0
      for (i <- ids.indices) writer.record(table, ids(i))
      writer.endTable()
      Array(ids.length.toLong, writer.keyBytes)
    }
    (sizes, writer.bytes.toArray)
  }

  def merge(shard: Array[Byte], into: Tally): Unit = {
    into.rows += Memory.long(shard, Memory.ArrayStart)
    into.tables.foreach(new Merger(shard, into.job.measures.statistic).mergeNext)
  }

  /** Finds keys a chunk at a time, so that a large table waits for their cache misses together. */
  private final class Merger(shard: Array[Byte], statistic: Statistic) {
    private val cell = new Array[Double](statistic.width)
    private val longs, cellsAt = new Array[Long](Cursor.MaxRows)
    private val slices = new Slices
    private val ids = new Array[Int](Cursor.MaxRows)
    private var at = Memory.ArrayStart + 8
    slices.bytes = shard

    def mergeNext(table: Table): Unit = {
      val inserter = table.index.inserter
      while (Memory.int(shard, at) != End) {
        val kind = Memory.int(shard, at)
        val count = gather()
        if (kind == NullKey) ids(0) = inserter.ofNull()
        else if (kind == LongKey) inserter.ofLongs(longs, count, ids)
        else inserter.ofSlices(slices, count, ids)
        table.reserve(table.size)
        mergeCells(table, count)
      }
      at += 4
    }

    /** Reads the keys of the next records. Null makes a chunk of its own. */
    private def gather(): Int = {
      var count = 0
      var kind = Memory.int(shard, at)
      var more = true
      while (more) {
        if (kind == LongKey) longs(count) = Memory.long(shard, at + 4)
        slices.offsets(count) = at + 4
        slices.lengths(count) = kind
        at += 4 + (if (kind == LongKey) 8 else math.max(kind, 0))
        cellsAt(count) = at
        while (Memory.int(shard, at) != End) at += 4 + 8 * cell.length
        at += 4
        count += 1
        val next = Memory.int(shard, at)
        more = count < ids.length && kind != NullKey && next != NullKey && next != End
        kind = next
      }
      count
    }

    private def mergeCells(table: Table, count: Int): Unit = {
      var record = 0
      while (record < count) {
        var from = cellsAt(record)
        while (Memory.int(shard, from) != End) {
          var i = 0
          while (i < cell.length) {
            cell(i) = Memory.double(shard, from + 4 + 8 * i)
            i += 1
          }
          val to = ids(record) * table.stride + Memory.int(shard, from) * cell.length
          statistic.merge(table.stats, to, cell, 0)
          from += 4 + 8 * cell.length
        }
        record += 1
      }
    }
  }

  private final class Writer(rows: Long, estimate: Long) extends Sink {
    val bytes = new GrowingBytes(math.min(estimate + estimate / 16 + 64, 1L << 30).toInt)
    var keyBytes = 0L
    bytes.putLong(rows)

    def record(table: Table, id: Int): Unit = {
      table.index.emit(id, this)
      var fold = 0
      while (fold < table.folds) {
        var at = id * table.stride + fold * table.cellWidth
        val end = at + table.cellWidth
        if (table.stats(at) > 0) {
          bytes.putInt(fold)
          while (at < end) {
            bytes.putDouble(table.stats(at))
            at += 1
          }
        }
        fold += 1
      }
      bytes.putInt(End)
    }

    def endTable(): Unit = bytes.putInt(End)

    override protected def putNull(): Unit = bytes.putInt(NullKey)

    override protected def putLong(value: Long): Unit = {
      bytes.putInt(LongKey)
      bytes.putLong(value)
      keyBytes += 8
    }

    override protected def putBytes(base: AnyRef, offset: Long, length: Int): Unit = {
      bytes.putInt(length)
      bytes.put(base, offset, length)
      keyBytes += length
    }
  }
}

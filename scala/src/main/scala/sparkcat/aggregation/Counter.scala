package sparkcat.aggregation

import sparkcat.scan.{Cursor, Reader}

/** Aggregates one partition, handing its tables over whenever they outgrow `memory` bytes. */
private final class Counter(job: Job, memory: Long, cursor: Cursor) extends Iterator[Tally] {
  private val chunks = new ChunkReader(job.measures)
  private val cells = new Array[Int](Cursor.MaxRows)
  private var exhausted = false

  // Every row of a chunk may add a key to every table before memory is looked at again.
  private val chunkRows =
    (memory / 2 / (8L * job.stride * job.tables.size)).max(8).min(Cursor.MaxRows).toInt

  override def hasNext: Boolean = !exhausted

  override def next(): Tally = {
    val tally = new Tally(job)
    val keys = job.keys.lazyZip(tally.tables).map { (key, table) =>
      new Reader(key.input.fields, key.input.coders(table.index.inserter))
    }
    val readers = (keys ++ chunks.readers).toArray
    val ids = (keys.map(_.codes) :+ new Array[Int](Cursor.MaxRows)).toArray
    tally.totals.index.inserter.ofNull()
    do {
      val count = cursor.read(readers, chunkRows)
      exhausted = count == 0
      add(tally, ids, count)
    } while (!exhausted && tally.allocatedBytes < memory)
    if (exhausted) chunks.close()
    tally
  }

  private def add(tally: Tally, ids: Array[Array[Int]], count: Int): Unit = {
    val chunk = chunks.finish(count)
    tally.rows += count
    for (t <- ids.indices) {
      val table = tally.tables(t)
      table.reserve(table.size)
      if (table.stride > 1) locate(ids(t), chunk.folds, count, table.stride, table.cellWidth)
      job.measures.statistic
        .add(table.stats, if (table.stride > 1) cells else ids(t), count, chunk)
    }
  }

  private def locate(
      ids: Array[Int],
      folds: Array[Int],
      count: Int,
      stride: Int,
      width: Int): Unit = {
    var row = 0
    while (row < count) {
      cells(row) = ids(row) * stride + folds(row) * width
      row += 1
    }
  }
}

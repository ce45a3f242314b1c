package sparkcat.tabular

import sparkcat.keys.KeyIndex

/** The rows of a sample, grouped by a key. Groups are numbered in order of arrival. */
private final class Groups(val ids: Array[Int], val count: Int) {

  /** By both keys. */
  def and(other: Groups): Groups = {
    val (width, cells) = (other.count, count.toLong * other.count)
    if (cells > Groups.MaxCells)
      Groups.of(ids.length)(row => ids(row).toLong * width + other.ids(row))
    else {
      val (numbers, result) = (new Array[Int](cells.toInt), new Array[Int](ids.length))
      var row, found = 0
      while (row < ids.length) {
        val cell = ids(row) * width + other.ids(row)
        if (numbers(cell) == 0) {
          found += 1
          numbers(cell) = found
        }
        result(row) = numbers(cell) - 1
        row += 1
      }
      new Groups(result, found)
    }
  }

  def sizes: Array[Int] = {
    val sizes = new Array[Int](count)
    for (row <- ids.indices) sizes(ids(row)) += 1
    sizes
  }

  def firstRows: Array[Int] = {
    val first = new Array[Int](count)
    for (row <- ids.indices.reverse) first(ids(row)) = row
    first
  }
}

private object Groups {
  private val MaxCells = 1 << 19

  def of(rows: Int)(key: Int => Long): Groups = {
    val (index, ids) = (KeyIndex(isLong = true), new Array[Int](rows))
    val inserter = index.inserter
    for (row <- 0 until rows) ids(row) = inserter.ofLong(key(row))
    new Groups(ids, index.size)
  }

  /** Up to `bins` ranges with about as many numbers each, and one for NaN. */
  def ofRanges(numbers: Array[Double], bins: Int): Groups = {
    val sorted = numbers.filterNot(_.isNaN)
    java.util.Arrays.sort(sorted)
    val edges =
      if (sorted.isEmpty) sorted
      else (1 until bins).map(bin => sorted(bin * sorted.length / bins)).distinct.toArray
    of(numbers.length)(row =>
      if (numbers(row).isNaN) Long.MaxValue
      else java.util.Arrays.binarySearch(edges, numbers(row)).toLong)
  }
}

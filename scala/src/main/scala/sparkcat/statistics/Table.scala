package sparkcat.statistics

import java.util.Arrays
import java.util.concurrent.ThreadLocalRandom

import sparkcat.keys.{KeyIndex, LongIndex}

/** Statistics by key: for each id, a cell of `statistic` for each of `folds`. */
private[sparkcat] final class Table(val index: KeyIndex, val statistic: Statistic, val folds: Int)
    extends Serializable {
  val cellWidth: Int = statistic.width
  val stride: Int = cellWidth * folds
  private var numbers = Array.emptyDoubleArray

  def size: Int = index.size
  def stats: Array[Double] = numbers
  def allocatedBytes: Long = index.allocatedBytes + 8L * numbers.length

  /** Makes room for the statistics of `keys` keys. */
  def reserve(keys: Int): Table = {
    val needed = Math.multiplyExact(keys, stride)
    if (needed > numbers.length)
      numbers = Arrays.copyOf(numbers, math.max(needed, numbers.length + numbers.length / 2))
    this
  }

  def weight(id: Int): Double = {
    var sum = 0.0
    var at = id * stride
    while (at < (id + 1) * stride) {
      sum += numbers(at)
      at += cellWidth
    }
    sum
  }

  /** The cell of all folds together. */
  def pooled(id: Int): Array[Double] = {
    val cell = new Array[Double](cellWidth)
    for (fold <- 0 until folds) statistic.merge(cell, 0, numbers, id * stride + fold * cellWidth)
    cell
  }

  /** The same keys, with their folds added up. */
  def withoutFolds: Table = {
    val sums = new Table(index, statistic, 1).reserve(size)
    for (id <- 0 until size; fold <- 0 until folds)
      statistic.merge(sums.stats, id * cellWidth, numbers, id * stride + fold * cellWidth)
    sums
  }

  /** A table of just these keys. */
  def select(ids: Array[Int]): Table = {
    val keys = KeyIndex(index.isInstanceOf[LongIndex], ids.length)
    val selected = new Table(keys, statistic, folds).reserve(ids.length)
    val inserter = keys.inserter
    for (i <- ids.indices)
      System.arraycopy(
        numbers,
        ids(i) * stride,
        selected.stats,
        index.emit(ids(i), inserter) * stride,
        stride)
    selected
  }

  /** Sorts ids by their keys' values, after their weights (heaviest first) if `byWeight`. */
  def sorted(ids: Array[Int], byWeight: Boolean): Array[Int] = {
    val boxed = ids.map(Int.box)
    Arrays.parallelSort(boxed, (left: Integer, right: Integer) => compare(left, right, byWeight))
    boxed.map(_.intValue)
  }

  /** Moves the `wanted` first of `count` ids, by weight and value, to the front in linear time. */
  def moveFirst(ids: Array[Int], count: Int, wanted: Int): Unit = {
    def swap(i: Int, j: Int): Unit = {
      val id = ids(i)
      ids(i) = ids(j)
      ids(j) = id
    }
    var from = 0
    var end = count
    while (from < wanted && wanted < end) {
      val last = end - 1
      swap(ThreadLocalRandom.current.nextInt(from, end), last)
      var ahead = from
      for (i <- from until last) if (compare(ids(i), ids(last), byWeight = true) < 0) {
        swap(i, ahead)
        ahead += 1
      }
      swap(ahead, last)
      if (ahead < wanted) from = ahead + 1 else end = ahead
    }
  }

  private def compare(left: Int, right: Int, byWeight: Boolean): Int = {
    val heavier = if (byWeight) java.lang.Double.compare(weight(right), weight(left)) else 0
    if (heavier != 0) heavier else index.compare(left, right)
  }
}

private[sparkcat] object Table {

  /** The totals of a model that counted no rows. */
  def noRows: Table = single(Weight, Array(0.0))

  /** A table whose one key, null, has these statistics. */
  def single(statistic: Statistic, stats: Array[Double]): Table = {
    val table =
      new Table(KeyIndex(isLong = true), statistic, stats.length / statistic.width).reserve(1)
    table.index.inserter.ofNull()
    stats.copyToArray(table.stats)
    table
  }
}

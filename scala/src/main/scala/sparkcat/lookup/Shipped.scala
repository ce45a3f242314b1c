package sparkcat.lookup

import sparkcat.keys.LongIndex
import sparkcat.model.{Encoding, FittedInput}

/** One input of a model as executors get it: in JDK arrays, which cross any class loader. */
private object Shipped {
  private val MaxSlack = 4

  def apply(input: FittedInput, encoding: Encoding): Array[AnyRef] = {
    val levels = input.levels.map(_.index).map {
      case longs: LongIndex => direct(longs).getOrElse(longs.arrays)
      case other => other.arrays
    }
    Array(encoding.values, encoding.unseen, input.offsets.toArray, levels.toArray[AnyRef])
  }

  /** Keys that lie close together, as ids and codes do, are found by subtraction alone. */
  private def direct(index: LongIndex): Option[Array[AnyRef]] = {
    var low = Long.MaxValue
    var high = Long.MinValue
    for (id <- 0 until index.size) if (id != index.nullId) {
      low = math.min(low, index.key(id))
      high = math.max(high, index.key(id))
    }
    val span = high - low
    Option.when(low <= high && span >= 0 && span < MaxSlack.toLong * index.size + 1024) {
      val ids = new Array[Int](span.toInt + 1)
      java.util.Arrays.fill(ids, -1)
      for (id <- 0 until index.size) if (id != index.nullId) ids((index.key(id) - low).toInt) = id
      Array(Array(low, index.nullId.toLong), ids)
    }
  }
}

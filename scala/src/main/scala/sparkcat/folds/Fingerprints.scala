package sparkcat.folds

import scala.jdk.CollectionConverters._

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.{SparkContext, TaskContext}

import sparkcat.keys.{KeyIndex, LongIndex}

/**
 * Collects the fingerprints of the rows that a pass counts, so that lookup can tell a row that was
 * not among them. Tasks and driver exchange only JDK arrays, which cross any class loader.
 */
private final class Fingerprints(@transient private val context: SparkContext)
    extends Serializable {
  import Fingerprints._

  private val reports = context.collectionAccumulator[Array[Long]]

  def ofTask(): PrintSample =
    new PrintSample(math.max(MaxPrints / TaskContext.get().numPartitions(), MinPerTask))

  def report(prints: PrintSample): Unit = reports.add(prints.toArray)

  def broadcast(): Broadcast[Array[AnyRef]] = {
    val all = new PrintSample(MaxPrints)
    all.addAll(reports.value.asScala.toSeq)
    reports.reset()
    context.broadcast(all.arrays)
  }
}

private object Fingerprints {
  private val MaxPrints = 1 << 17
  private val MinPerTask = 128
}

/**
 * All the fingerprints that start with `zeros` zero bits, which are as few as keep them within
 * `capacity`. A fingerprint alone says whether it must be here, wherever its row turns up.
 */
private final class PrintSample(
    capacity: Int,
    private var zeros: Int = 0,
    private var index: LongIndex = PrintSample.empty) {
  private var inserter = index.inserter
  private lazy val finder = index.finder

  def add(print: Long): Unit = if (covers(print)) {
    inserter.ofLong(print)
    if (index.size > capacity) thin(zeros + 1)
  }

  def lacks(print: Long): Boolean = covers(print) && finder.ofLong(print) < 0

  def toArray: Array[Long] = zeros.toLong +: Array.tabulate(index.size)(index.key)

  def addAll(samples: Seq[Array[Long]]): Unit = {
    thin((samples.map(_.head.toInt) :+ zeros).max)
    for (sample <- samples; i <- 1 until sample.length) add(sample(i))
  }

  def arrays: Array[AnyRef] = Int.box(zeros) +: index.arrays

  private def covers(print: Long): Boolean = java.lang.Long.numberOfLeadingZeros(print) >= zeros

  private def thin(required: Int): Unit = {
    val before = index
    zeros = required
    index = PrintSample.empty
    inserter = index.inserter
    for (id <- 0 until before.size) add(before.key(id))
  }
}

private object PrintSample {
  def fromArrays(arrays: Array[AnyRef]): PrintSample = new PrintSample(
    0,
    arrays.head.asInstanceOf[Int],
    KeyIndex.fromArrays(arrays.tail).asInstanceOf[LongIndex])

  private def empty: LongIndex = KeyIndex(isLong = true).asInstanceOf[LongIndex]
}

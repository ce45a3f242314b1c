package sparkcat.aggregation

import org.apache.spark.serializer.KryoSerializer
import org.apache.spark.{SparkContext, SparkEnv}

/** The memory and limits that the cluster has. Sizes go through Spark's parser, in Spark's units. */
private[sparkcat] object Cluster {
  private val LocalThreads = """local\[\s*(\d+).*""".r

  /** The smaller of the driver's heap and an executor's. */
  def smallestHeap(context: SparkContext): Long = {
    val driver = Runtime.getRuntime.maxMemory
    if (context.isLocal) driver
    else math.min(driver, context.getConf.getSizeAsMb("spark.executor.memory", "1g") << 20)
  }

  /** The cores that share an executor's heap, or None where only the executor knows. */
  def coresPerHeap(context: SparkContext): Option[Int] = context.master match {
    case "local" => Some(1)
    case LocalThreads(threads) => Some(threads.toInt)
    case _ if context.isLocal => None
    case _ => context.getConf.getOption("spark.executor.cores").map(_.trim.toInt)
  }

  /** The most that all tasks of a job may return. */
  def maxJobResult(context: SparkContext): Long =
    Some(context.getConf.getSizeAsBytes("spark.driver.maxResultSize", "1g"))
      .filter(_ > 0)
      .getOrElse(Long.MaxValue)

  /** The most that one task may return: Kryo fails on a result that outgrows its buffer. */
  def maxTaskResult(context: SparkContext): Long = {
    val buffer = SparkEnv.get.serializer match {
      case kryo: KryoSerializer => kryo.maxBufferSizeMb.toLong << 20
      case _ => Int.MaxValue.toLong
    }
    math.min(buffer, maxJobResult(context))
  }
}

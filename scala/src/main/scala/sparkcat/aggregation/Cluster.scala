package sparkcat.aggregation

import org.apache.spark.SparkContext

/** The memory and limits that the cluster has. */
private[sparkcat] object Cluster {
  private val LocalThreads = """local\[(\d+).*""".r

  /** The smaller of the driver's heap and an executor's. */
  def smallestHeap(context: SparkContext): Long = {
    val driver = Runtime.getRuntime.maxMemory
    if (context.isLocal) driver
    else {
      val executor = context.getConf.get("spark.executor.memory", "1g")
      val withUnit = if (executor.last.isDigit) executor + "m" else executor
      math.min(driver, context.getConf.set("heap", withUnit).getSizeAsBytes("heap"))
    }
  }

  /** How many tasks share an executor's heap, or None where only the executor knows. */
  def tasksPerHeap(context: SparkContext): Option[Int] = context.master match {
    case "local" => Some(1)
    case LocalThreads(threads) => Some(threads.toInt)
    case _ if context.isLocal => None
    case _ => context.getConf.getOption("spark.executor.cores").map(_.toInt)
  }

  /** The most that all tasks of a job may return. */
  def maxJobResult(context: SparkContext): Long =
    Some(context.getConf.getSizeAsBytes("spark.driver.maxResultSize", "1g"))
      .filter(_ > 0)
      .getOrElse(Long.MaxValue)

  /** The most that one task may return: Kryo fails on a result that outgrows its buffer. */
  def maxTaskResult(context: SparkContext): Long = {
    val conf = context.getConf
    val buffer =
      if (!conf.get("spark.serializer", "").contains("Kryo")) Int.MaxValue.toLong
      else conf.getSizeAsBytes("spark.kryoserializer.buffer.max", "64m")
    math.min(buffer, maxJobResult(context))
  }
}

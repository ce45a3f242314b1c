package sparkcat.internal

import org.apache.hadoop.conf.Configuration
import org.apache.spark.SparkContext
import org.apache.spark.sql.classic.ClassicConversions._
import org.apache.spark.sql.{Dataset, SparkSession}

/** What the running Spark is and has. */
private[sparkcat] object Cluster {
  private val Supported = """4\.(0\.[1-9]\d*|[1-3]\.\d+)(\D.*)?""".r
  private val LocalThreads = """local\[(\d+).*""".r

  def requireSupported(version: String = org.apache.spark.SPARK_VERSION): Unit =
    if (!Supported.matches(version))
      throw new UnsupportedOperationException(
        s"sparkcat ${Build.version} runs on Spark 4.0.1 to 4.3, and this is Spark $version.")

  /** Runs `body` under the settings of the frame's own session. */
  def within[A](frame: Dataset[_])(body: => A): A = {
    requireSupported()
    frame.sparkSession.withActive(body)
  }

  def hadoopConf(spark: SparkSession): Configuration =
    castToImpl(spark).sessionState.newHadoopConf()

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

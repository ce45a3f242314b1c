package sparkcat.shim

import org.apache.hadoop.conf.Configuration
import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.{Dataset, SparkSession}

/** The running Spark. */
private[sparkcat] object Spark extends SparkLine {
  val NewestTested: String = "4.3"

  /** Refuses a Spark that this jar was not built for. */
  def requireSupported(
      version: String = SPARK_VERSION,
      java: String = sys.props("java.specification.version")): Unit = {
    def refuse(why: String) = throw new UnsupportedOperationException(
      s"sparkcat ${Build.version} $why")
    val line = if (isAtLeast(version, "4.0")) "4" else "3.5"
    if (!isAtLeast(version, "3.5"))
      refuse(s"runs on Spark 3.5 and later, and this is Spark $version.")
    if (!isAtLeast(java, "11")) refuse(s"runs on Java 11 and later, and this is Java $java.")
    if (line != Build.sparkLine)
      refuse(
        s"has its jar for Spark ${Build.sparkLine} here, and this is Spark $version. Use the one for Spark $line.")
  }

  def isTested(version: String = SPARK_VERSION): Boolean = isAtLeast(NewestTested, version)

  /** Runs `body` under the settings of the frame's own session. */
  def within[A](frame: Dataset[_])(body: => A): A = {
    requireSupported()
    val before = SparkSession.getActiveSession
    SparkSession.setActiveSession(frame.sparkSession)
    try body
    finally before.fold(SparkSession.clearActiveSession())(SparkSession.setActiveSession)
  }

  def hadoopConf(spark: SparkSession): Configuration = spark.sessionState.newHadoopConf()

  private def isAtLeast(version: String, least: String): Boolean = {
    def firstTwo(text: String) = {
      val numbers = """\d+""".r.findAllIn(text).map(_.toInt).toList :+ 0
      numbers(0) * 1000 + numbers(1)
    }
    firstTwo(version) >= firstTwo(least)
  }
}

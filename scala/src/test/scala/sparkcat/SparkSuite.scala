package sparkcat

import java.nio.file.Files
import java.util.concurrent.atomic.AtomicInteger

import scala.jdk.CollectionConverters._

import org.apache.logging.log4j.LogManager
import org.apache.logging.log4j.core.appender.WriterAppender
import org.apache.spark.ml.linalg.Vector
import org.apache.spark.ml.util.{MLReadable, MLWritable}
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.{DataFrame, Dataset, Row, SparkSession}
import org.scalatest.funsuite.AnyFunSuite
import org.scalatest.matchers.should.Matchers

abstract class SparkSuite extends AnyFunSuite with Matchers {
  lazy val spark: SparkSession = SparkSuite.spark

  def frame(schema: String, rows: Any*): DataFrame = spark.createDataFrame(
    rows.map {
      case row: Row => row
      case tuple: Product if tuple.productPrefix.startsWith("Tuple") => Row.fromTuple(tuple)
      case value => Row(value)
    }.asJava,
    StructType.fromDDL(schema)
  )

  def values(frame: Dataset[_], column: String = "out"): Seq[Double] =
    frame
      .select(s"`$column`")
      .collect()
      .toSeq
      .flatMap(_.get(0) match {
        case vector: Vector => vector.toArray.toSeq
        case number => Seq(number.asInstanceOf[Number].doubleValue)
      })

  def assertNear(actual: Seq[Double], expected: Seq[Double], tolerance: Double = 1e-6): Unit =
    withClue(s"${actual.take(12)} against ${expected.take(12)}: ") {
      actual.size shouldBe expected.size
      actual.lazyZip(expected).foreach((a, e) => a shouldBe e +- tolerance)
    }

  def assertFails(words: String*)(body: => Any): Unit = {
    val message = intercept[Exception](body).getMessage
    words.foreach(message should include(_))
  }

  def newPath(): String =
    Files.createTempDirectory(SparkSuite.scratch, "").resolve("saved").toString

  def parquet(frame: Dataset[_], options: (String, String)*): DataFrame = {
    val path = newPath()
    frame.write.options(options.toMap).parquet(path)
    spark.read.parquet(path)
  }

  def reloaded[S](stage: MLWritable, companion: MLReadable[S]): S = {
    val path = newPath()
    stage.save(path)
    companion.load(path)
  }

  def withConf[A](settings: (String, String)*)(body: => A): A = {
    val before = spark.conf.getAll
    settings.foreach { case (key, value) => spark.conf.set(key, value) }
    try body
    finally
      for ((key, _) <- settings) before.get(key).fold(spark.conf.unset(key))(spark.conf.set(key, _))
  }

  def interpreted[A](body: => A): A = withConf(
    "spark.sql.codegen.wholeStage" -> "false",
    "spark.sql.codegen.factoryMode" -> "NO_CODEGEN")(body)

  /** Counts by job ids, which are given out in order as jobs start. */
  def jobsOf(body: => Any): Int = {
    def nextId() = {
      val job = spark.sparkContext.emptyRDD[Int].countAsync()
      job.get()
      job.jobIds.head
    }
    val before = nextId()
    body
    nextId() - before - 1
  }

  def logOf(body: => Any): String = {
    val text = new java.io.StringWriter
    val appender = WriterAppender.createAppender(null, null, text, "test", false, true)
    val logger = LogManager.getLogger("sparkcat").asInstanceOf[org.apache.logging.log4j.core.Logger]
    appender.start()
    logger.addAppender(appender)
    try body
    finally logger.removeAppender(appender)
    text.toString
  }
}

object SparkSuite {
  private val scratch = Files.createTempDirectory("sparkcat")
  sys.addShutdownHook(org.apache.commons.io.FileUtils.deleteQuietly(scratch.toFile): Unit)

  /** For a task that is to fail once. */
  val attempts = new AtomicInteger

  private lazy val spark = SparkSession
    .builder()
    .master("local[2,2]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.shuffle.partitions", "4")
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString)
    .config("spark.sql.codegen.fallback", "false")
    .config("spark.sql.codegen.factoryMode", "CODEGEN_ONLY")
    .getOrCreate()
}

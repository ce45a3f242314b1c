package sparkcat

import java.net.URLClassLoader

import org.apache.spark.ml.{Estimator, Transformer}
import org.apache.spark.sql.DataFrame

/** Loads sparkcat anew, as on a Spark that lacks a class which only a fast path needs. */
class LinkageSuite extends SparkSuite {
  private def without(missing: String) = {
    val ours = classOf[FrequencyEncoder].getProtectionDomain.getCodeSource.getLocation
    new URLClassLoader(Array(ours), getClass.getClassLoader) {
      override def loadClass(name: String, resolve: Boolean): Class[_] = synchronized {
        if (name.endsWith("." + missing)) throw new ClassNotFoundException(name)
        else if (!name.startsWith("sparkcat.")) super.loadClass(name, resolve)
        else Option[Class[_]](findLoadedClass(name)).getOrElse(findClass(name))
      }
    }
  }

  private val both = Seq("batch scan", "batch operator")

  for (
    (missing, paths) <- Seq(
      "FileSourceScanExec" -> both,
      "BroadcastHashJoinExec" -> both,
      "OnHeapColumnVector" -> both,
      "ConstantColumnVector" -> both,
      "AdaptiveSparkPlanExec" -> Seq("batch scan"),
      "SparkStrategy" -> Seq("batch operator"),
      "ParquetDictionary" -> Seq("dictionary ids"),
      "Join" -> Seq("rule for broadcast joins")
    )
  ) test(s"without $missing, results stay and each path says so once") {
    val file = parquet(spark.range(0, 400, 1, 1).selectExpr("id", "string(id % 8) as k")).inputFiles
    val rows = spark.newSession().read.parquet(file.head).where("id % 2 = 0")
    val log = logOf {
      scoredBy(without(missing), rows) shouldBe Seq.fill(2)(Seq.fill(200)(0.25))
    }
    log.linesIterator.toSeq.map(_.replaceAll(".*without its (.*), which.*", "$1")) shouldBe paths
  }

  private def scoredBy(loader: ClassLoader, rows: DataFrame) = {
    val encoder = loader
      .loadClass("sparkcat.FrequencyEncoder")
      .getConstructor()
      .newInstance()
      .asInstanceOf[Estimator[_]]
    encoder.set(encoder.getParam("inputCol"), "k").set(encoder.getParam("outputCol"), "out")
    Seq.fill(2)(values(encoder.fit(rows).asInstanceOf[Transformer].transform(rows)))
  }
}

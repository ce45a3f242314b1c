package sparkcat

import java.net.URLClassLoader

import org.apache.spark.ml.{Estimator, Transformer}
import org.apache.spark.sql.{DataFrame, Dataset}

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

  for (
    missing <- Seq(
      "InMemoryRelation",
      "PartitioningAwareFileIndex",
      "FilePartition",
      "CTERelationRef")
  )
    test(s"without $missing, training rows are stored") {
      val rows = parquet(spark.range(0, 400, 1, 1).selectExpr("id as k", "hash(id) & 1 as label"))
      val encoder = made(without(missing), "MeanEncoder")
      encoder.set(encoder.getParam("smoothing"), 0.0)
      val model = encoder.fit(rows)
      val training = model.getClass.getMethod("transformTraining", classOf[Dataset[_]])
      val log = logOf {
        all(
          values(
            training
              .invoke(model, rows.union(rows.where("k < 0")))
              .asInstanceOf[DataFrame])) shouldBe 0.5 +- 0.1
      }
      log.linesIterator.count(_.contains("without its analysis of plans")) shouldBe 1
    }

  private def made(loader: ClassLoader, stage: String) = {
    val encoder =
      loader.loadClass(s"sparkcat.$stage").getConstructor().newInstance().asInstanceOf[Estimator[_]]
    encoder.set(encoder.getParam("inputCol"), "k").set(encoder.getParam("outputCol"), "out")
    encoder
  }

  private def scoredBy(loader: ClassLoader, rows: DataFrame) = {
    val encoder = made(loader, "FrequencyEncoder")
    Seq.fill(2)(values(encoder.fit(rows).asInstanceOf[Transformer].transform(rows)))
  }
}

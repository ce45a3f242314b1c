package sparkcat

import java.nio.file.{Files, Path, Paths}

import org.apache.commons.io.FileUtils
import org.apache.spark.ml.{Pipeline, PipelineModel}
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.{expr, rand}

class StorageSuite extends SparkSuite {
  private lazy val rows = spark
    .range(0, 900, 1, 2)
    .selectExpr("id % 50 as a", "concat('b', id * id % 37) as b", "id % 3 as label")

  private def encoder = new FrequencyEncoder().setInputCols(Array("a", "b")).setOutputCol("out")

  private def saved(): Path = {
    val path = newPath()
    encoder.fit(rows).save(path)
    Paths.get(path)
  }

  private def dataFiles(model: Path): Seq[Path] =
    model
      .resolve("data")
      .toFile
      .listFiles
      .toSeq
      .filter(_.getName.endsWith(".parquet"))
      .map(_.toPath)

  private def rewrite(model: Path)(change: DataFrame => DataFrame): Path = {
    val (data, changed) = (model.resolve("data"), newPath())
    change(spark.read.parquet(data.toString)).write.parquet(changed)
    FileUtils.deleteDirectory(data.toFile)
    Files.move(Paths.get(changed), data)
    model
  }

  private def editMetadata(model: Path)(change: String => String): Path = {
    val file = model.resolve("metadata/part-00000")
    Files.writeString(file, change(Files.readString(file)))
    model
  }

  private def assertRefused(model: Path, words: String*): Unit =
    assertFails(model.toString +: words: _*)(FrequencyEncoderModel.load(model.toString))

  test("records may be reordered and split across files") {
    val stages = Array(
      encoder,
      new MeanEncoder()
        .setInputCol("b")
        .setOutputCol("m")
        .setTargetType("multiclass")
        .setHierarchy(Map("b" -> Seq("a"))),
      new OrdinalEncoder()
        .setInputCols(Array("b", "label"))
        .setOutputCol("o")
        .setCategories(Map("label" -> Seq(2, 0, 1))),
      new ColumnScaler().setInputCols(Array("a", "label")).setOutputCol("s")
    )
    val model = new Pipeline().setStages(stages).fit(rows)
    val path = newPath()
    model.save(path)
    for (stage <- Paths.get(path, "stages").toFile.listFiles)
      rewrite(stage.toPath)(_.orderBy(rand(1)).repartition(3))
    val loaded = PipelineModel.load(path)
    loaded.transform(rows).collect() shouldBe model.transform(rows).collect()
    def counts(of: PipelineModel) = of.stages.head
      .asInstanceOf[FrequencyEncoderModel]
      .setNormalize(false)
      .mapping("b")
      .collect()
      .toSet
    counts(loaded) shouldBe counts(model)
    def codes(of: PipelineModel) =
      values(of.stages(2).asInstanceOf[OrdinalEncoderModel].setStartIndex(7).transform(rows), "o")
    codes(loaded) shouldBe codes(model)
  }

  test("a large model is saved in several files") {
    val ids = spark.range(200000).selectExpr("id as a", "id % 3 as b")
    val path = newPath()
    encoder.fit(ids).save(path)
    dataFiles(Paths.get(path)).size should be > 1
    FrequencyEncoderModel
      .load(path)
      .mapping("a")
      .selectExpr("sum(category)")
      .head()
      .getLong(0) shouldBe 199999L * 100000
  }

  test("a missing, cut, duplicated, foreign or changed data file fails the load") {
    val missing = rewrite(saved())(_.repartition(3))
    Files.delete(dataFiles(missing).head)
    assertRefused(missing, "missing")

    val cut = saved()
    Files.write(dataFiles(cut).head, Files.readAllBytes(dataFiles(cut).head).dropRight(9))
    assertRefused(cut, "part-00000.parquet", "damaged")

    val duplicated = saved()
    Files.copy(dataFiles(duplicated).head, duplicated.resolve("data/copy.parquet"))
    assertRefused(duplicated, "duplicated")

    val foreign = saved()
    Files.copy(dataFiles(saved()).head, foreign.resolve("data/other.parquet"))
    assertRefused(foreign, "other.parquet", "another model")

    assertRefused(rewrite(saved())(_ => rows), "its columns are not")
    assertRefused(rewrite(saved())(_.withColumn("values", expr("array(0.5d)"))), "checksum")
  }

  test("wrong metadata, or a newer format, fails the load") {
    assertRefused(
      editMetadata(saved())(_.replace("\"format\":2", "\"format\":3")),
      "format 3",
      "Upgrade")
    assertRefused(editMetadata(saved())(_.take(100)), "not valid JSON")
    assertRefused(
      editMetadata(saved())(_.replace("FrequencyEncoderModel", "MeanEncoderModel")),
      "MeanEncoderModel")
    assertRefused(editMetadata(saved())(_.replace("\"totals\"", "\"other\"")), "totals")
    assertRefused(Paths.get(newPath()), "metadata/ is missing")
  }

  test("a saved default outlives a change of default") {
    val model = editMetadata(saved())(_.replace("\"normalize\":true", "\"normalize\":false"))
    FrequencyEncoderModel.load(model.toString).getNormalize shouldBe false
  }

  test("a save that fails midway leaves nothing that loads") {
    val path = Paths.get(newPath())
    withConf("fs.full.impl" -> classOf[FullDisk].getName) {
      assertFails("No space")(encoder.fit(rows).save(s"full://$path"))
    }
    dataFiles(path) should not be empty
    assertRefused(path, "metadata/ is missing")
  }

  test("numbers that change places, in a record or between two, fail the load") {
    def swapped(column: String) = rewrite(saved()) { records =>
      val other = s"lead(`$column`) over (order by `$column`, long_key, bytes_key)"
      val first = s"first(`$column`) over (order by `$column`, long_key, bytes_key)"
      val (ofB, rest) = (records.where("column = 'b'"), records.where("column != 'b'"))
      ofB.withColumn(column, expr(s"coalesce($other, $first)")).union(rest)
    }
    Seq("values", "statistics", "bytes_key").foreach(c => assertRefused(swapped(c), "checksum"))
    val crossed = rewrite(saved())(
      _.withColumnsRenamed(Map("values" -> "v", "statistics" -> "values"))
        .withColumnRenamed("v", "statistics"))
    assertRefused(crossed, "checksum")
  }

  test("a fault of the file system is named, and not called damage") {
    val path = saved()
    for (fault <- Seq("list", "open", "read"))
      withConf(
        "fs.flaky.impl" -> classOf[FlakyDisk].getName,
        "fs.flaky.impl.disable.cache" -> "true",
        "fault" -> fault) {
        val message = intercept[Exception](FrequencyEncoderModel.load(s"flaky://$path")).getMessage
        message should (include(s"no $fault") and not include "damaged" and not include "missing")
      }
  }

  test("a model is encrypted and decrypted as the session's Parquet files are") {
    val factory = "parquet.crypto.factory.class" ->
      "org.apache.parquet.crypto.keytools.PropertiesDrivenCryptoFactory"
    val keys = Seq(
      "parquet.encryption.kms.client.class" -> classOf[PlainKms].getName,
      "parquet.encryption.uniform.key" -> "master")
    val outside = "parquet.encryption.key.material.store.internally" -> "false"
    val expected = values(encoder.fit(rows).transform(rows))
    for (settings <- Seq(Nil, keys, keys :+ outside)) {
      val path = withConf(factory +: settings: _*) {
        val path = saved()
        values(FrequencyEncoderModel.load(path.toString).transform(rows)) shouldBe expected
        path
      }
      if (settings.nonEmpty) assertRefused(path, "could not be decrypted")
    }
  }

  test("a path that exists is kept unless overwrite is asked for") {
    val path = saved().toString
    val other = encoder.setNormalize(false).fit(rows)
    assertFails("already exists")(other.save(path))
    FrequencyEncoderModel.load(path).getNormalize shouldBe true
    other.write.overwrite().save(path)
    FrequencyEncoderModel.load(path).getNormalize shouldBe false
  }
}

/** The local disk, full after a few bytes of each file. */
class FullDisk extends org.apache.hadoop.fs.RawLocalFileSystem {
  override def getUri: java.net.URI = java.net.URI.create("full:///")

  override protected def createOutputStreamWithMode(
      path: org.apache.hadoop.fs.Path,
      append: Boolean,
      permission: org.apache.hadoop.fs.permission.FsPermission): java.io.OutputStream =
    new java.io.FilterOutputStream(super.createOutputStreamWithMode(path, append, permission)) {
      private var left = 100

      override def write(byte: Int): Unit = {
        left -= 1
        if (left < 0) throw new java.io.IOException("No space left on device")
        else super.write(byte)
      }
    }
}

/** The local disk, failing at the step that the setting `fault` names. */
class FlakyDisk extends org.apache.hadoop.fs.RawLocalFileSystem {
  import org.apache.hadoop.fs._

  override def getUri: java.net.URI = java.net.URI.create("flaky:///")

  private def step(name: String): Unit = if (getConf.get("fault") == name)
    throw (if (name == "read") new java.net.SocketTimeoutException(s"no $name")
           else new java.nio.file.AccessDeniedException(s"no $name"))

  override def listStatus(path: org.apache.hadoop.fs.Path): Array[FileStatus] = {
    step("list")
    super.listStatus(path)
  }

  override def open(path: org.apache.hadoop.fs.Path, bufferSize: Int): FSDataInputStream =
    if (!path.getName.endsWith(".parquet")) super.open(path, bufferSize)
    else {
      step("open")
      new FSDataInputStream(new FSInputStream {
        override def seek(position: Long): Unit = ()
        override def getPos: Long = 0
        override def seekToNewSource(position: Long): Boolean = false
        override def read(): Int = { step("read"); -1 }
      })
    }
}

/** A key service that wraps keys in Base64. */
class PlainKms extends org.apache.parquet.crypto.keytools.KmsClient {
  override def initialize(
      conf: org.apache.hadoop.conf.Configuration,
      id: String,
      url: String,
      token: String): Unit = ()
  override def wrapKey(key: Array[Byte], master: String): String =
    java.util.Base64.getEncoder.encodeToString(key)
  override def unwrapKey(key: String, master: String): Array[Byte] =
    java.util.Base64.getDecoder.decode(key)
}

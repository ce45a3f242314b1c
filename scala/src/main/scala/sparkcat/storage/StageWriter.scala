package sparkcat.storage

import org.apache.hadoop.fs.Path
import org.apache.spark.SPARK_VERSION
import org.apache.spark.ml.param.{Param, Params}
import org.apache.spark.ml.util.MLWriter

import sparkcat.shim.{Build, Spark}
import sparkcat.util.Json

private[sparkcat] object Format {
  val Version: Int = 2

  /** The JSON of each Param for which `value` has one. */
  def params(stage: Params)(value: Param[Any] => Option[Any]): Map[String, String] =
    stage.params.toSeq
      .map(_.asInstanceOf[Param[Any]])
      .flatMap(param => value(param).map(param.name -> param.jsonEncode(_)))
      .toMap
}

/**
 * Saves any stage. Metadata is written last, so a save that fails leaves nothing that loads.
 *
 * @param scoring what a reader without Spark needs to know of the model's columns
 */
private[sparkcat] final class StageWriter(
    stage: Params,
    snapshot: Option[Snapshot] = None,
    scoring: Map[String, Any] = Map.empty)
    extends MLWriter {

  override protected def saveImpl(path: String): Unit =
    saveTo(new Folder(new Path(path), Spark.hadoopConf(sparkSession)))

  /** From Spark 4.1 this overrides MLWriter's, with which a Connect server offloads models. */
  def saveToLocal(path: String): Unit = saveTo(Folder.local(path, Spark.hadoopConf(sparkSession)))

  private def saveTo(folder: Folder): Unit = {
    def parsed(params: Map[String, String]) = params.map { case (name, json) =>
      name -> Json.parse(json)
    }
    val own = Json.obj("format" -> Format.Version, "version" -> Build.version) ++
      snapshot.map(model => "model" -> (new ModelWriter(model, folder).write() ++ scoring))
    val metadata = Json.obj(
      "class" -> stage.getClass.getName,
      "timestamp" -> System.currentTimeMillis,
      "sparkVersion" -> SPARK_VERSION,
      "uid" -> stage.uid,
      "paramMap" -> parsed(Format.params(stage)(stage.get(_))),
      "defaultParamMap" -> parsed(Format.params(stage)(stage.getDefault(_))),
      "sparkcat" -> own
    )
    folder.writeText("metadata/part-00000", Json.write(metadata) + "\n")
  }
}

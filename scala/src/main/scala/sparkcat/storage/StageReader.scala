package sparkcat.storage

import java.io.IOException

import scala.reflect.{ClassTag, classTag}
import scala.util.control.NonFatal

import com.fasterxml.jackson.databind.JsonNode
import org.apache.hadoop.fs.Path
import org.apache.spark.ml.param.Params
import org.apache.spark.ml.util.MLReader

import sparkcat.shim.{Build, Spark}
import sparkcat.util.Json

/** Loads any stage. `create` gets the uid, and a way to read the snapshot if it is a model. */
private[sparkcat] final class StageReader[S <: Params: ClassTag](
    create: (String, () => Snapshot) => S)
    extends MLReader[S] {
  private val className = classTag[S].runtimeClass.getName

  override def load(path: String): S =
    loadFrom(new Folder(new Path(path), Spark.hadoopConf(sparkSession)))

  /** From Spark 4.1 this overrides MLReader's, with which a Connect server reloads models. */
  def loadFromLocal(path: String): S = loadFrom(Folder.local(path, Spark.hadoopConf(sparkSession)))

  private def loadFrom(folder: Folder): S = {
    Spark.requireSupported()
    try {
      val metadata = readMetadata(folder)
      val own = metadata.required("sparkcat")
      def snapshot() =
        if (own.required("format").asInt == 1) Format1.read(own.required("model"), folder)
        else new ModelReader(own.required("model"), folder, _.checksum).read()
      withParams(create(metadata.required("uid").asText, () => snapshot()), metadata)
    } catch {
      case NonFatal(cause) =>
        throw new IOException(
          s"Cannot load a $className from ${folder.root}: ${cause.getMessage}",
          cause)
    }
  }

  private def readMetadata(folder: Folder): JsonNode = {
    val text = folder.list("metadata").map(folder.readText).mkString
    if (text.isBlank)
      throw new IOException(
        "metadata/ is missing or empty. Check the path, and that the save ended.")
    val metadata =
      try Json.parse(text)
      catch {
        case cause: IOException => throw new IOException("metadata/ is not valid JSON", cause)
      }
    val saved = metadata.path("class").asText
    if (saved != className) throw new IOException(s"its metadata is that of a '$saved'.")
    val format = metadata.required("sparkcat").required("format").asInt
    if (format < 1 || format > Format.Version)
      throw new IOException(
        s"it has format $format, and sparkcat ${Build.version} reads 1 to ${Format.Version}. " +
          "Upgrade sparkcat to load a newer format.")
    metadata
  }

  private def withParams(stage: S, metadata: JsonNode): S = {
    val defaults = Format.params(stage)(stage.getDefault(_))
    // A default that has changed since the save must not change the stage.
    val changed =
      Json.members(metadata.required("defaultParamMap")).filterNot { case (name, value) =>
        defaults.get(name).map(Json.parse).contains(value)
      }
    for ((name, value) <- changed ++ Json.members(metadata.required("paramMap"))) {
      val param = stage.getParam(name)
      stage.set(param, param.jsonDecode(value.toString))
    }
    stage
  }
}

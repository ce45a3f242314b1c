package sparkcat.storage

import java.io.IOException

import scala.util.control.NonFatal

import com.fasterxml.jackson.databind.JsonNode
import org.apache.parquet.crypto.ParquetCryptoRuntimeException
import org.apache.parquet.io.api.Binary
import org.apache.spark.sql.types.DataType

import sparkcat.keys.{KeyCapture, KeyIndex, KeyType}
import sparkcat.model.{Classes, Encoding, Fitted, FittedInput}
import sparkcat.statistics.{Statistic, Table}
import sparkcat.util.Json

/** Reads a model's `data/`, and accepts it only if it is exactly what the metadata describes. */
private final class ModelReader(model: JsonNode, folder: Folder, checksum: Record => Long) {
  private val id = model.required("id").asLong
  private val folds = model.required("folds").asInt
  private val described = Json.items(model.required("inputs"))

  def read(): Snapshot = {
    val files = folder.list("data")
    val found = files.map(file => inFile(file)(RecordFile.count(folder, file))).sum
    val expected = described.flatMap(levelsOf).map(_.required("records").asLong).sum
    check(
      files.nonEmpty && found >= expected,
      s"a data file is missing or cut: data/ has $found records of $expected")

    val inputs = described.map(new InputReader(_))
    val byColumn = inputs.map(input => Binary.fromString(input.name) -> input).toMap
    for (file <- files) inFile(file) {
      var column: Binary = null
      var input: InputReader = null
      RecordFile.read(folder, file) { record =>
        check(record.model == id, "it belongs to another model")
        if (record.column ne column) {
          column = record.column
          input = byColumn.getOrElse(column, null)
          check(input != null, s"it has the unknown column '${column.toStringUsingUTF8}'")
        }
        input.add(record)
      }
    }
    val (fittedInputs, encodings) = inputs.map(_.result).unzip
    val params = Json.members(model.required("fitParams")).map { case (k, v) => k -> v.asText }
    val fitted = Fitted(
      fittedInputs.toIndexedSeq,
      Table.single(statisticOf(model), doubles(model.required("totals"))),
      model.required("rows").asLong,
      Some(model.required("classes")).filterNot(_.isNull).map(classes),
      params.toMap,
      model.required("timeZone").asText
    )
    Snapshot(fitted, model.required("formula").asText, encodings)
  }

  private def classes(node: JsonNode): Classes = {
    val keyType = keyTypeOf(node)
    val index = KeyIndex(keyType.isLong)
    for (key <- Json.items(node.required("keys")))
      KeyCapture.replay(if (keyType.isLong) key.asLong else key.binaryValue, index.inserter)
    Classes(keyType, index)
  }

  private final class InputReader(node: JsonNode) {
    val name: String = node.required("column").asText
    private val keyType = keyTypeOf(node)
    private val fallback = doubles(node.required("fallback"))
    private val width = fallback.length
    private val sizes = levelsOf(node).map(_.required("records").asInt).toArray
    private val offsets = sizes.scanLeft(0)(_ + _)
    private val tables = levelsOf(node)
      .zip(sizes)
      .map { case (level, size) =>
        val index = KeyIndex(keyType.isLong, size, level.required("keyBytes").asLong)
        new Table(index, statisticOf(node), folds).reserve(size)
      }
      .toArray
    private val inserters = tables.map(_.index.inserter)
    private val checksums = new Array[Long](tables.length)
    private val values = new Array[Double]((offsets.last + 1) * width)
    private lazy val unseen = new Array[Boolean](sizes.last)
    private var anyUnseen = false

    def add(record: Record): Unit = {
      val table = tables(record.level)
      val next = table.size
      val id = KeyCapture.replay(record.key, inserters(record.level))
      check(id == next, s"a category of '$name' is there twice, so a file or record is duplicated")
      check(
        id < sizes(
          record.level) && record.statistics.length == table.stride && record.values.length == width,
        s"the records of '$name' are not those that were saved")
      System.arraycopy(record.statistics.array, 0, table.stats, id * table.stride, table.stride)
      System.arraycopy(record.values.array, 0, values, (offsets(record.level) + id) * width, width)
      checksums(record.level) += checksum(record)
      if (!record.seen) {
        anyUnseen = true
        unseen(id) = true
      }
    }

    def result: (FittedInput, Encoding) = {
      check(
        checksums.sameElements(levelsOf(node).map(_.required("checksum").asLong)),
        s"the records of '$name' do not have the saved checksum, so they were changed"
      )
      fallback.copyToArray(values, offsets.last * width)
      val hidden = if (anyUnseen) unseen else Array.emptyBooleanArray
      val smoothing = doubles(node.required("smoothing")).toSeq
      (
        FittedInput(name, keyType, tables.toIndexedSeq),
        new Encoding(values, width, 1, hidden, smoothing))
    }
  }

  private def levelsOf(input: JsonNode): Seq[JsonNode] = Json.items(input.required("levels"))

  private def doubles(node: JsonNode): Array[Double] = Json.items(node).map(_.asDouble).toArray

  private def statisticOf(node: JsonNode): Statistic =
    StatisticNames.read(node.required("statistic"))

  private def keyTypeOf(node: JsonNode): KeyType =
    KeyType(DataType.fromJson(node.required("type").toString), node.required("combined").asBoolean)

  private def check(holds: Boolean, cause: => String): Unit =
    if (!holds) throw new IllegalArgumentException(cause)

  private def inFile[A](file: String)(read: => A): A =
    try read
    catch {
      case NonFatal(failure) =>
        val causes = Iterator.iterate(failure)(_.getCause).takeWhile(_ != null).toList
        throw causes
          .collectFirst {
            case fault: Folder.Fault => fault
            case locked: ParquetCryptoRuntimeException =>
              new IOException(s"$file could not be decrypted: ${locked.getMessage}", failure)
          }
          .getOrElse(
            new IOException(s"$file is damaged or foreign: ${failure.getMessage}", failure))
    }
}

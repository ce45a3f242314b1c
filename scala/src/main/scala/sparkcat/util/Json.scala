package sparkcat.util

import java.nio.ByteBuffer
import java.nio.charset.StandardCharsets.UTF_8

import scala.collection.immutable.ListMap
import scala.jdk.CollectionConverters._

import com.fasterxml.jackson.core.StreamReadFeature
import com.fasterxml.jackson.core.json.JsonReadFeature
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature
import com.fasterxml.jackson.databind.json.JsonMapper
import com.fasterxml.jackson.databind.{DeserializationFeature, JsonNode}

/** JSON that keeps numbers exact and refuses a repeated name. */
private[sparkcat] object Json {
  private val mapper = JsonMapper
    .builder()
    .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
    .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
    .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
    .build()

  def parse(text: String): JsonNode = mapper.readTree(text)

  /** Takes Scala and Java collections; a value that JSON has no type for is written as text. */
  def write(value: Any): String = mapper.writeValueAsString(toJava(value))

  def obj(members: (String, Any)*): Map[String, Any] = ListMap(members: _*)

  def items(node: JsonNode): Seq[JsonNode] = node.elements.asScala.toVector

  def members(node: JsonNode): Seq[(String, JsonNode)] =
    node.properties.asScala.toVector.map(entry => (entry.getKey, entry.getValue))

  private def toJava(value: Any): Any = value match {
    case null | _: JsonNode | _: Number | _: Boolean => value
    case bytes: Array[Byte] => UTF_8.newDecoder.decode(ByteBuffer.wrap(bytes)).toString
    case option: Option[_] => option.map(toJava).orNull
    case map: java.util.Map[_, _] => toJava(map.asScala)
    case map: collection.Map[_, _] =>
      val members = new java.util.LinkedHashMap[String, Any]
      map.foreach { case (name, member) => members.put(String.valueOf(name), toJava(member)) }
      members
    case items: java.lang.Iterable[_] => toJava(items.asScala)
    case items: Array[_] => toJava(items.toSeq)
    case items: Iterable[_] => items.iterator.map(toJava).toVector.asJava
    case other => other.toString
  }
}

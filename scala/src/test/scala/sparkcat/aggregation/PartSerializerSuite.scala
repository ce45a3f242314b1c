package sparkcat.aggregation

import java.io.{ByteArrayInputStream, ByteArrayOutputStream, IOException}

import org.apache.spark.serializer.Serializer
import org.scalatest.funsuite.AnyFunSuite
import org.scalatest.matchers.should.Matchers

class PartSerializerSuite extends AnyFunSuite with Matchers {
  private val serializer = new PartSerializer

  private def read(bytes: Array[Byte]) =
    serializer
      .newInstance()
      .deserializeStream(new ByteArrayInputStream(bytes))
      .asKeyValueIterator
      .toList
      .map { case (shard, part) => (shard, part.asInstanceOf[Array[Byte]].toSeq) }

  test("Spark is told that records can be relocated, and they can") {
    classOf[Serializer]
      .getMethod("supportsRelocationOfSerializedObjects")
      .invoke(serializer) shouldBe true
    val parts = Seq(0 -> Seq[Byte](1, 2), 7 -> Seq[Byte](), 3 -> Seq.fill[Byte](70000)(5))
    val buffer = new ByteArrayOutputStream
    val stream = serializer.newInstance().serializeStream(buffer)
    val records = parts.map { case (shard, part) =>
      buffer.reset()
      stream.writeKey(shard).writeValue(part.toArray).flush()
      buffer.toByteArray
    }
    read(records.reverse.flatten.toArray) shouldBe parts.reverse
    an[IOException] should be thrownBy read(records.flatten.toArray.init)
  }
}

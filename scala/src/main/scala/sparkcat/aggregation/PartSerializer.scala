package sparkcat.aggregation

import java.io._
import java.nio.ByteBuffer

import scala.reflect.ClassTag

import org.apache.spark.serializer._

/**
 * Shuffles a shard's number, its length and its bytes. No record depends on another, so they can be
 * relocated, as remote shuffle services and push-based shuffle demand.
 */
private final class PartSerializer extends Serializer with Serializable {

  override def supportsRelocationOfSerializedObjects: Boolean = true

  override def newInstance(): SerializerInstance = new SerializerInstance {
    override def serializeStream(stream: OutputStream): SerializationStream =
      new PartsOut(new DataOutputStream(stream))
    override def deserializeStream(stream: InputStream): DeserializationStream =
      new PartsIn(new DataInputStream(stream))

    override def serialize[T: ClassTag](value: T): ByteBuffer = onlyStreams
    override def deserialize[T: ClassTag](bytes: ByteBuffer): T = onlyStreams
    override def deserialize[T: ClassTag](bytes: ByteBuffer, loader: ClassLoader): T = onlyStreams

    private def onlyStreams = throw new UnsupportedOperationException("A shuffle uses streams")
  }
}

private final class PartsOut(out: DataOutputStream) extends SerializationStream {
  override def writeObject[T: ClassTag](value: T): SerializationStream = {
    value match {
      case bytes: Array[Byte] =>
        out.writeInt(bytes.length)
        out.write(bytes)
      case shard => out.writeInt(shard.asInstanceOf[Int])
    }
    this
  }

  override def flush(): Unit = out.flush()
  override def close(): Unit = out.close()
}

private final class PartsIn(in: DataInputStream) extends DeserializationStream {
  override def readKey[T: ClassTag](): T = in.readInt().asInstanceOf[T]

  /** Spark would take an EOFException for the proper end of the stream. */
  override def readObject[T: ClassTag](): T =
    try {
      val bytes = new Array[Byte](in.readInt())
      in.readFully(bytes)
      bytes.asInstanceOf[T]
    } catch { case cut: EOFException => throw new IOException("A shuffle block was cut", cut) }

  override def close(): Unit = in.close()
}

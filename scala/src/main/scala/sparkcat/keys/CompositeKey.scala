package sparkcat.keys

import java.nio.ByteBuffer
import java.nio.charset.StandardCharsets.UTF_8

import scala.collection.mutable

import sparkcat.bytes.{GrowingBytes, Memory}
import sparkcat.scan.Sink

/**
 * Joins the parts of a key into bytes that sort as the parts do, and whose first parts are a prefix.
 *
 * A null part is 0. A long is 1, then 8 big-endian bytes with the sign flipped. Bytes are 2, then
 * the bytes with each 0 written as 0 255, then 0 0.
 */
private[sparkcat] object CompositeKey {
  private final val NullPart = 0
  private final val LongPart = 1
  private final val BytesPart = 2
  private final val UnmatchedPart = 3

  /** The text of a part that no key can equal. It is looked up, but never stored. */
  final case class Unmatched(text: String)

  /** A coder for each part. The last hands the whole key to `target`. */
  def coders(parts: Int, target: KeyCoder): Seq[KeyCoder] = {
    val buffer = new GrowingBytes(64)
    (1 to parts).map(part => new PartWriter(buffer, if (part == parts) target else null))
  }

  /** Each part as null, a Long, an Array[Byte] or [[Unmatched]]. */
  def split(key: Array[Byte]): Seq[Any] = Iterator
    .unfold(0) { start =>
      Option.when(start < key.length) {
        val end = endOfPart(key, Memory.ArrayStart, start)
        val part = key(start).toInt match {
          case NullPart => null
          case LongPart => ByteBuffer.wrap(key).getLong(start + 1) ^ Long.MinValue
          case BytesPart => unescape(key, start + 1, end - 2)
          case _ => Unmatched(new String(unescape(key, start + 1, end - 2), UTF_8))
        }
        (part, end)
      }
    }
    .toVector

  def prefixLength(base: AnyRef, offset: Long, parts: Int): Int = {
    var end = 0
    var part = 0
    while (part < parts) {
      end = endOfPart(base, offset, end)
      part += 1
    }
    end
  }

  private def endOfPart(base: AnyRef, offset: Long, start: Int): Int =
    Memory.byte(base, offset + start).toInt match {
      case NullPart => start + 1
      case LongPart => start + 9
      case _ =>
        var at = start + 1
        while (Memory.byte(base, offset + at) != 0 || Memory.byte(base, offset + at + 1) != 0)
          at += 1
        at + 2
    }

  private def unescape(key: Array[Byte], from: Int, until: Int): Array[Byte] = {
    val bytes = new mutable.ArrayBuilder.ofByte
    var at = from
    while (at < until) {
      bytes += key(at)
      at += (if (key(at) == 0) 2 else 1)
    }
    bytes.result()
  }

  private final class PartWriter(buffer: GrowingBytes, target: KeyCoder) extends KeyCoder {
    override def isPure: Boolean = false

    override def ofNull(): Int = {
      buffer.putByte(NullPart)
      finish()
    }

    override def ofLong(value: Long): Int = {
      buffer.putByte(LongPart)
      buffer.putLong(java.lang.Long.reverseBytes(value ^ Long.MinValue))
      finish()
    }

    override def ofBytes(base: AnyRef, offset: Long, length: Int): Int =
      escaped(BytesPart, base, offset, length)

    override def ofUnmatched(text: String): Int = {
      val bytes = text.getBytes(UTF_8)
      escaped(UnmatchedPart, bytes, Memory.ArrayStart, bytes.length)
    }

    private def escaped(tag: Int, base: AnyRef, offset: Long, length: Int): Int = {
      buffer.putByte(tag)
      var at = 0
      while (at < length) {
        if (at + 8 <= length && !hasZeroByte(Memory.long(base, offset + at))) {
          buffer.putLong(Memory.long(base, offset + at))
          at += 8
        } else {
          val byte = Memory.byte(base, offset + at).toInt
          buffer.putByte(byte)
          if (byte == 0) buffer.putByte(255)
          at += 1
        }
      }
      buffer.putByte(0)
      buffer.putByte(0)
      finish()
    }

    private def hasZeroByte(word: Long): Boolean =
      ((word - 0x0101010101010101L) & ~word & 0x8080808080808080L) != 0

    private def finish(): Int =
      if (target == null) Sink.NoCode
      else {
        val length = buffer.length
        buffer.length = 0
        target.ofBytes(buffer.array, Memory.ArrayStart, length)
      }
  }
}

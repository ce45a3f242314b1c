package sparkcat.internal

import java.nio.charset.StandardCharsets.UTF_8

import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.hash.Murmur3_x86_32

/** Raw access to bytes given as Spark gives them: a base object (or null) and an offset. */
private[sparkcat] object Memory {
  val ArrayStart: Long = Platform.BYTE_ARRAY_OFFSET.toLong

  def byte(base: AnyRef, offset: Long): Byte = Platform.getByte(base, offset)
  def int(base: AnyRef, offset: Long): Int = Platform.getInt(base, offset)
  def long(base: AnyRef, offset: Long): Long = Platform.getLong(base, offset)
  def double(base: AnyRef, offset: Long): Double = Platform.getDouble(base, offset)

  def toArray(base: AnyRef, offset: Long, length: Int): Array[Byte] = {
    val bytes = new Array[Byte](length)
    Platform.copyMemory(base, offset, bytes, ArrayStart, length.toLong)
    bytes
  }

  def text(base: AnyRef, offset: Long, length: Int): String =
    new String(toArray(base, offset, length), UTF_8)

  /** Standard Murmur3 x86_32. */
  def murmur3(base: AnyRef, offset: Long, length: Int, seed: Int): Int =
    Murmur3_x86_32.hashUnsafeBytes2(base, offset, length, seed)

  /** Spreads every bit of the input over the whole result. */
  def mix(value: Long): Long = stir(stir(value))

  def hash(base: AnyRef, offset: Long, length: Int): Long = {
    var state = length * 0xd6e8feb86659fd93L
    var at = 0
    while (at < length - 8) {
      state = stir(state ^ long(base, offset + at))
      at += 8
    }
    mix(state ^ lastWord(base, offset, length))
  }

  def equal(left: AnyRef, leftAt: Long, right: AnyRef, rightAt: Long, length: Int): Boolean = {
    var at = 0
    while (at < length - 8) {
      if (long(left, leftAt + at) != long(right, rightAt + at)) return false
      at += 8
    }
    lastWord(left, leftAt, length) == lastWord(right, rightAt, length)
  }

  private def stir(value: Long): Long = {
    val product = value * 0x9e3779b97f4a7c15L
    product ^ (product >>> 32)
  }

  /** The last eight bytes, or all if fewer. Reads overlap so that none passes the end. */
  private def lastWord(base: AnyRef, offset: Long, length: Int): Long =
    if (length >= 8) long(base, offset + length - 8)
    else if (length >= 4)
      int(base, offset).toLong << 32 | int(base, offset + length - 4) & 0xffffffffL
    else if (length > 0)
      (byte(base, offset) & 0xffL) << 16 | (byte(base, offset + length / 2) & 0xffL) << 8 |
        byte(base, offset + length - 1) & 0xffL
    else 0L
}

/** A byte array that grows as it is written. */
private[sparkcat] final class GrowingBytes(var array: Array[Byte], var length: Int)
    extends Serializable {
  def this(capacity: Int) = this(new Array[Byte](capacity), 0)

  def putByte(value: Int): Unit = {
    val at = advance(1)
    Platform.putByte(array, at, value.toByte)
  }

  def putInt(value: Int): Unit = {
    val at = advance(4)
    Platform.putInt(array, at, value)
  }

  def putLong(value: Long): Unit = {
    val at = advance(8)
    Platform.putLong(array, at, value)
  }

  def putDouble(value: Double): Unit = putLong(java.lang.Double.doubleToRawLongBits(value))

  def put(base: AnyRef, offset: Long, count: Int): Unit =
    if (count == 8) putLong(Memory.long(base, offset))
    else {
      val at = advance(count)
      Platform.copyMemory(base, offset, array, at, count.toLong)
    }

  def put(bytes: Array[Byte]): Unit = put(bytes, Memory.ArrayStart, bytes.length)

  def toArray: Array[Byte] =
    if (length == array.length) array else java.util.Arrays.copyOf(array, length)

  private def advance(count: Int): Long = {
    if (count > array.length - length) grow(Math.addExact(length, count))
    length += count
    Memory.ArrayStart + length - count
  }

  private def grow(needed: Int): Unit = {
    val doubled = math.min(array.length * 2L, Int.MaxValue - 16L).toInt
    array = java.util.Arrays.copyOf(array, math.max(needed, doubled))
  }
}

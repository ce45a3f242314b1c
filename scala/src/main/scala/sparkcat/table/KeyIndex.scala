package sparkcat.table

import java.util.Arrays

import sparkcat.internal.{Coder, GrowingBytes, Memory}

/**
 * Numbers distinct keys 0, 1, 2... in order of arrival. Null is a key like any other.
 *
 * An open-addressing table of ints points into dense arrays of keys. A slot holds id + 1 in its low
 * bits and spare bits of the hash above them, so a probe seldom touches another key. Common keys
 * arrive first, which keeps them and their statistics together in the CPU's cache.
 */
private[sparkcat] sealed abstract class KeyIndex(
    protected final var slots: Array[Int],
    private var count: Int,
    private var nullAt: Int)
    extends Serializable {

  final def size: Int = count

  /** -1 if null is not a key. */
  final def nullId: Int = nullAt

  def keyBytes: Long
  def allocatedBytes: Long

  /** Gives key `id` to the coder. */
  final def emit(id: Int, coder: Coder): Int =
    if (id == nullAt) coder.ofNull() else emitValue(id, coder)

  /** Orders keys by value, null first. */
  final def compare(left: Int, right: Int): Int =
    if (left == nullAt || right == nullAt)
      java.lang.Boolean.compare(right == nullAt, left == nullAt)
    else compareValues(left, right)

  /** A coder that answers with the key's id, adding it if it is new. */
  def inserter: KeyCoder

  /** A coder that answers with the key's id, or -1. */
  def finder: KeyCoder

  /** Only JDK arrays, which any serializer and any class loader can take. */
  final def arrays: Array[AnyRef] = Array[AnyRef](Array(count, nullAt), slots) ++ keyArrays

  final def hashOf(id: Int): Long = if (id == nullAt) 0L else hashValue(id)

  protected def hashValue(id: Int): Long
  protected def emitValue(id: Int, coder: Coder): Int
  protected def compareValues(left: Int, right: Int): Int
  protected def keyArrays: Seq[AnyRef]
  protected def appendBlank(): Unit

  protected final def addNull(): Int = {
    if (nullAt < 0) {
      appendBlank()
      nullAt = count
      grown()
    }
    nullAt
  }

  /** Points the free slot at the key that was just appended. */
  protected final def claim(slot: Int, hash: Int): Int = {
    slots(slot) = hash & -slots.length | count + 1
    grown()
    count - 1
  }

  private def grown(): Unit = {
    count += 1
    if (count * 2 > slots.length) rehash()
  }

  private def rehash(): Unit = {
    val larger = new Array[Int](slots.length * 2)
    val mask = larger.length - 1
    var id = 0
    while (id < count) {
      if (id != nullAt) {
        val hash = hashValue(id).toInt
        var slot = hash & mask
        while (larger(slot) != 0) slot = (slot + 1) & mask
        larger(slot) = hash & ~mask | id + 1
      }
      id += 1
    }
    slots = larger
  }
}

private[sparkcat] object KeyIndex {

  /** Sized so that `keys` keys of `keyBytes` bytes in all fit exactly. */
  def apply(isLong: Boolean, keys: Int = 0, keyBytes: Long = 0): KeyIndex = {
    val slots = new Array[Int](slotsFor(keys.toLong).toInt)
    if (isLong) new LongIndex(slots, 0, -1, new Array(keys))
    else new BytesIndex(slots, 0, -1, new Array(keys + 1), new GrowingBytes(keyBytes.toInt))
  }

  def fromArrays(arrays: Array[AnyRef]): KeyIndex = arrays.toSeq match {
    case Seq(head: Array[Int], slots: Array[Int], keys: Array[Long]) =>
      new LongIndex(slots, head(0), head(1), keys)
    case Seq(head: Array[Int], slots: Array[Int], starts: Array[Int], bytes: Array[Byte]) =>
      new BytesIndex(slots, head(0), head(1), starts, new GrowingBytes(bytes, starts(head(0))))
    case _ => throw new IllegalStateException("Not the arrays of a KeyIndex")
  }

  def bytesFor(isLong: Boolean, keys: Long, keyBytes: Long): Long =
    4 * slotsFor(keys) + keyBytes + (if (isLong) 0 else 4 * keys)

  private def slotsFor(keys: Long): Long = java.lang.Long.highestOneBit(math.max(keys, 8) * 4 - 1)
}

private[sparkcat] final class LongIndex(
    initial: Array[Int],
    initialSize: Int,
    initialNull: Int,
    private var keys: Array[Long])
    extends KeyIndex(initial, initialSize, initialNull) {

  def key(id: Int): Long = keys(id)

  def find(key: Long): Int = math.max(probe(key, Memory.mix(key).toInt), -1)

  def add(key: Long): Int = {
    val hash = Memory.mix(key).toInt
    val found = probe(key, hash)
    if (found >= 0) found
    else {
      append(key)
      claim(~found, hash)
    }
  }

  override def inserter: KeyCoder = new KeyCoder {
    override def ofNull(): Int = addNull()
    override def ofLong(value: Long): Int = add(value)
  }

  override def finder: KeyCoder = new KeyCoder {
    override def ofNull(): Int = nullId
    override def ofLong(value: Long): Int = find(value)
  }

  override def keyBytes: Long = 8L * size
  override def allocatedBytes: Long = 4L * slots.length + 8L * keys.length

  override protected def hashValue(id: Int): Long = Memory.mix(keys(id))
  override protected def emitValue(id: Int, coder: Coder): Int = coder.ofLong(keys(id))
  override protected def compareValues(left: Int, right: Int): Int =
    java.lang.Long.compare(keys(left), keys(right))
  override protected def keyArrays: Seq[AnyRef] = Seq(keys)
  override protected def appendBlank(): Unit = append(0L)

  private def append(key: Long): Unit = {
    if (size == keys.length) keys = Arrays.copyOf(keys, math.max(16, size * 2))
    keys(size) = key
  }

  /** The key's id, or the complement of the free slot where it belongs. */
  private def probe(key: Long, hash: Int): Int = {
    val mask = slots.length - 1
    var slot = hash & mask
    while (slots(slot) != 0) {
      val entry = slots(slot)
      if (((entry ^ hash) & ~mask) == 0 && keys((entry & mask) - 1) == key)
        return (entry & mask) - 1
      slot = (slot + 1) & mask
    }
    ~slot
  }
}

private[sparkcat] final class BytesIndex(
    initial: Array[Int],
    initialSize: Int,
    initialNull: Int,
    private var starts: Array[Int],
    bytes: GrowingBytes)
    extends KeyIndex(initial, initialSize, initialNull) {

  def find(base: AnyRef, offset: Long, length: Int): Int =
    math.max(probe(base, offset, length, Memory.hash(base, offset, length).toInt), -1)

  def add(base: AnyRef, offset: Long, length: Int): Int = {
    val hash = Memory.hash(base, offset, length).toInt
    val found = probe(base, offset, length, hash)
    if (found >= 0) found
    else {
      bytes.put(base, offset, length)
      appendBlank()
      claim(~found, hash)
    }
  }

  override def inserter: KeyCoder = new KeyCoder {
    override def ofNull(): Int = addNull()
    override def ofBytes(base: AnyRef, offset: Long, length: Int): Int = add(base, offset, length)
  }

  override def finder: KeyCoder = new KeyCoder {
    override def ofNull(): Int = nullId
    override def ofBytes(base: AnyRef, offset: Long, length: Int): Int = find(base, offset, length)
  }

  override def keyBytes: Long = bytes.length.toLong
  override def allocatedBytes: Long = 4L * slots.length + 4L * starts.length + bytes.array.length

  override protected def hashValue(id: Int): Long =
    Memory.hash(bytes.array, address(id), lengthOf(id))
  override protected def emitValue(id: Int, coder: Coder): Int =
    coder.ofBytes(bytes.array, address(id), lengthOf(id))
  override protected def compareValues(left: Int, right: Int): Int = Arrays.compareUnsigned(
    bytes.array,
    starts(left),
    starts(left + 1),
    bytes.array,
    starts(right),
    starts(right + 1))
  override protected def keyArrays: Seq[AnyRef] = Seq(starts, bytes.array)

  override protected def appendBlank(): Unit = {
    if (size + 1 == starts.length) starts = Arrays.copyOf(starts, math.max(16, starts.length * 2))
    starts(size + 1) = bytes.length
  }

  private def address(id: Int): Long = Memory.ArrayStart + starts(id)
  private def lengthOf(id: Int): Int = starts(id + 1) - starts(id)

  /** The key's id, or the complement of the free slot where it belongs. */
  private def probe(base: AnyRef, offset: Long, length: Int, hash: Int): Int = {
    val mask = slots.length - 1
    var slot = hash & mask
    while (slots(slot) != 0) {
      val entry = slots(slot)
      val id = (entry & mask) - 1
      if (
        ((entry ^ hash) & ~mask) == 0 && lengthOf(id) == length &&
        Memory.equal(bytes.array, address(id), base, offset, length)
      ) return id
      slot = (slot + 1) & mask
    }
    ~slot
  }
}

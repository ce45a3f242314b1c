package sparkcat.lookup

import sparkcat.bytes.Memory
import sparkcat.keys.{BytesIndex, CompositeKey, KeyCoder, KeyIndex, LongIndex}
import sparkcat.scan.{Coder, Slices}
import sparkcat.util.Text

/** Answers a key with its row among an input's values. */
private sealed abstract class RowCoder(shipped: Array[AnyRef], lookup: InputLookup, strict: Boolean)
    extends KeyCoder {
  final val values: Array[Double] = shipped(0).asInstanceOf[Array[Double]]
  protected final val offsets = shipped(2).asInstanceOf[Array[Int]]
  private val leafOffset = offsets(offsets.length - 2)

  // Under `keep` such a leaf's row already holds the value that it falls back on.
  private val unseen =
    Some(shipped(1).asInstanceOf[Array[Boolean]]).filter(lookup.raises && _.nonEmpty).orNull

  protected def nullId: Int

  protected final def isKnown(id: Int): Boolean = id >= 0 && (unseen == null || !unseen(id))
  protected final def rowOf(id: Int): Int = leafOffset + id

  protected final def missing(key: => Any): Int =
    if (lookup.raises) refuse(lookup.keyType.show(key)) else offsets(offsets.length - 1)

  final override def ofNull(): Int = if (isKnown(nullId)) rowOf(nullId) else missing(null)
  final override def ofUnmatched(text: String): Int =
    if (lookup.raises) refuse(text) else missing(null)

  private def refuse(value: => String): Int = if (!strict) Coder.Refused
  else
    throw new IllegalArgumentException(
      s"Column '${lookup.source.name}' has the value '${Text.brief(value)}', which was not seen in fit. " +
        "Set handleInvalid to 'keep' to encode unseen categories.")
}

private object RowCoder {
  def apply(shipped: Array[AnyRef], lookup: InputLookup, strict: Boolean): RowCoder = {
    val levels = shipped(3).asInstanceOf[Array[AnyRef]].map(_.asInstanceOf[Array[AnyRef]])
    levels.last.toSeq match {
      case Seq(head: Array[Long], ids: Array[Int]) =>
        new DirectRowCoder(shipped, lookup, strict, head(0), head(1).toInt, ids)
      case _ =>
        KeyIndex.fromArrays(levels.last) match {
          case longs: LongIndex => new HashedRowCoder(shipped, lookup, strict, longs)
          case _ =>
            val indexes = levels.map(KeyIndex.fromArrays(_).asInstanceOf[BytesIndex])
            new BytesRowCoder(shipped, lookup, strict, indexes.last, indexes.init)
        }
    }
  }
}

private sealed abstract class LongRowCoder(
    shipped: Array[AnyRef],
    lookup: InputLookup,
    strict: Boolean)
    extends RowCoder(shipped, lookup, strict) {
  protected def find(value: Long): Int
  protected def findAll(values: Array[Long], count: Int, out: Array[Int]): Unit

  final override def ofLong(value: Long): Int = rowOf(find(value), value)

  final override def ofLongs(values: Array[Long], count: Int, out: Array[Int]): Unit = {
    findAll(values, count, out)
    var i = 0
    while (i < count) {
      out(i) = rowOf(out(i), values(i))
      i += 1
    }
  }

  private def rowOf(id: Int, value: Long): Int = if (isKnown(id)) rowOf(id) else missing(value)
}

private final class DirectRowCoder(
    shipped: Array[AnyRef],
    lookup: InputLookup,
    strict: Boolean,
    low: Long,
    protected val nullId: Int,
    ids: Array[Int])
    extends LongRowCoder(shipped, lookup, strict) {

  override protected def find(value: Long): Int = {
    val at = value - low
    if (at >= 0 && at < ids.length) ids(at.toInt) else -1
  }

  override protected def findAll(values: Array[Long], count: Int, out: Array[Int]): Unit = {
    var i = 0
    while (i < count) {
      out(i) = find(values(i))
      i += 1
    }
  }
}

private final class HashedRowCoder(
    shipped: Array[AnyRef],
    lookup: InputLookup,
    strict: Boolean,
    index: LongIndex)
    extends LongRowCoder(shipped, lookup, strict) {
  private val ids = index.finder

  override protected def nullId: Int = index.nullId
  override protected def find(value: Long): Int = ids.ofLong(value)
  override protected def findAll(values: Array[Long], count: Int, out: Array[Int]): Unit =
    ids.ofLongs(values, count, out)
}

private final class BytesRowCoder(
    shipped: Array[AnyRef],
    lookup: InputLookup,
    strict: Boolean,
    index: BytesIndex,
    ancestors: Array[BytesIndex])
    extends RowCoder(shipped, lookup, strict) {
  private val ancestorIds = ancestors.map(_.finder)
  private val ancestorParts = lookup.ancestorParts.toArray
  private val ids = index.finder

  override protected def nullId: Int = index.nullId

  override def ofBytes(base: AnyRef, offset: Long, length: Int): Int = {
    val id = ids.ofBytes(base, offset, length)
    if (isKnown(id)) rowOf(id) else nearestAncestor(base, offset, length)
  }

  override def ofSlices(slices: Slices, count: Int, out: Array[Int]): Unit = {
    ids.ofSlices(slices, count, out)
    var i = 0
    while (i < count) {
      out(i) =
        if (isKnown(out(i))) rowOf(out(i))
        else nearestAncestor(slices.bytes, slices.offsets(i), slices.lengths(i))
      i += 1
    }
  }

  private def nearestAncestor(base: AnyRef, offset: Long, length: Int): Int = {
    var level = if (lookup.raises) -1 else ancestorIds.length - 1
    while (level >= 0) {
      val prefix = CompositeKey.prefixLength(base, offset, ancestorParts(level))
      val id = ancestorIds(level).ofBytes(base, offset, prefix)
      if (id >= 0) return offsets(level) + id
      level -= 1
    }
    missing(Memory.toArray(base, offset, length))
  }
}

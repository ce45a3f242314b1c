package sparkcat.lookup

import scala.annotation.tailrec

import sparkcat.keys.{CompositeKey, KeyCapture, KeyType, TupleChunk}
import sparkcat.plan.{Joiner, JoinerFactory}
import sparkcat.scan.Coder

/** How one input of a frame is looked up. `offsets` are those of its levels, then of the fallback. */
private final case class InputLookup(
    piece: Piece,
    name: String,
    keyType: KeyType,
    parts: Seq[PartLookup],
    offsets: Seq[Int],
    width: Int,
    raises: Boolean)
    extends JoinerFactory {
  def canFail: Boolean = raises || parts.exists(_.part.changedType)
  override def newJoiner(strict: Boolean): Joiner = new TupleRows(this, strict)
}

/** Finds an input's row and values from a kernel's codes: at `places` are its parts', or its row. */
private final class ValueRows(lookup: InputLookup, places: Array[Int], joins: Boolean) {
  val values: Array[Double] = Shipped.values(lookup.piece)
  val width: Int = lookup.width
  val first: Int = places(0)
  private val joiner = if (joins) new TupleRows(lookup, strict = true) else null
  private val tuple = new Array[Int](places.length)

  def apply(codes: Array[Int]): Int = if (joiner == null) codes(first) else ofTuple(codes)

  private def ofTuple(codes: Array[Int]): Int = {
    var i = 0
    while (i < tuple.length) {
      tuple(i) = codes(places(i))
      i += 1
    }
    joiner.ofRow(tuple)
  }
}

/** Answers the ids of a key's parts with its row, or else with that of its nearest ancestor. */
private final class TupleRows(lookup: InputLookup, strict: Boolean) extends Joiner {
  private val levels = Shipped.tuples(lookup.piece, lookup.parts.map(_.keys))
  private val leaves = levels.last
  private val offsets = lookup.offsets.toArray
  private val firstLeaf = offsets(levels.length - 1)
  private lazy val chunk = new TupleChunk(leaves.arity)

  override def ofRow(codes: Array[Int]): Int = rowOf(leaves.find(codes, 0), codes, 0)

  override def ofRows(columns: Array[Array[Int]], from: Int, count: Int, out: Array[Int]): Unit = {
    val chunk = this.chunk
    val ids = chunk.idsIn(leaves, columns, from, count, adding = false)
    var i = 0
    while (i < count) {
      out(from + i) = rowOf(ids(i), chunk.tuples, i * leaves.arity)
      i += 1
    }
  }

  private def rowOf(leaf: Int, tuple: Array[Int], at: Int): Int =
    if (leaf >= 0) firstLeaf + leaf else missing(tuple, at)

  private def missing(tuple: Array[Int], at: Int): Int = {
    var i = 0
    while (i < leaves.arity && tuple(at + i) != Coder.Refused) i += 1
    if (lookup.raises && strict) refuse(tuple)
    else if (lookup.raises || i < leaves.arity) Coder.Refused
    else ancestor(levels.length - 2, tuple, at)
  }

  @tailrec
  private def ancestor(level: Int, tuple: Array[Int], at: Int): Int =
    if (level < 0) offsets(levels.length)
    else {
      val id = levels(level).find(tuple, at)
      if (id >= 0) offsets(level) + id else ancestor(level - 1, tuple, at)
    }

  private def refuse(tuple: Array[Int]): Nothing = {
    val parts = leaves.parts.lazyZip(tuple.toSeq).map(KeyCapture.of)
    RowCoder.refuse(lookup.name, lookup.keyType.show(CompositeKey.join(parts)))
  }
}

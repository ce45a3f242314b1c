package sparkcat.folds

import java.math.BigDecimal

import org.apache.spark.sql.types.{BooleanType, DataType, NumericType}

import sparkcat.aggregation.{FoldAssigner, FoldRule}
import sparkcat.bytes.Memory
import sparkcat.keys.Numbers
import sparkcat.scan.{Coder, Field}

/**
 * A row's fold, as a function of its `identity` alone: by hash to a bucket, and from there by a table.
 *
 * @param witnesses fields that, with the identity, make the row's fingerprint
 * @param asGiven whether a whole number is its own bucket, modulo the folds
 */
private final case class Draw(
    count: Int,
    seed: Long,
    identity: Seq[Field],
    witnesses: Seq[Field],
    foldOfBucket: Array[Int],
    asGiven: Boolean = false) {
  private val (start, width) = (Memory.mix(seed), identity.size)

  def fields: Seq[Field] = identity ++ witnesses

  def coder(field: Int): Coder =
    if (asGiven && field == 0) new GivenFold(count, seed) else new ValueHash

  /** `codes` are the answers of the fields' coders. */
  def hash(codes: Array[Int]): Long = Memory.stir(absorb(start, codes, 0, width))

  def fold(hash: Long, codes: Array[Int]): Int =
    if (asGiven) codes(0) else foldOfBucket(((hash >>> 32) * foldOfBucket.length >>> 32).toInt)

  def fingerprint(hash: Long, codes: Array[Int]): Long = absorb(hash, codes, width, codes.length)

  private def absorb(state: Long, codes: Array[Int], from: Int, until: Int): Long = {
    var hash = state
    var i = from
    while (i < until) {
      hash = Memory.stir(hash + codes(i))
      i += 1
    }
    hash
  }
}

private object Draw {
  def canBeGiven(dataType: DataType): Boolean =
    dataType.isInstanceOf[NumericType] || dataType == BooleanType
}

/** Never negative, as such codes have other meanings. Equal numbers of one type get one code. */
private class ValueHash extends Coder {
  override def ofNull(): Int = 0
  override def ofLong(value: Long): Int = code(Memory.mix(value + 1))
  override def ofDouble(value: Double): Int =
    code(Memory.mix(java.lang.Double.doubleToLongBits(value + 0.0) + 1))
  override def ofDecimal(value: BigDecimal): Int = code(Memory.mix(value.hashCode + 1L))
  override def ofBytes(base: AnyRef, offset: Long, length: Int): Int = code(
    Memory.hash(base, offset, length) + Long.MaxValue)

  protected def code(hash: Long): Int = (hash >>> 33).toInt
}

/** Fold numbers often come as doubles or decimals, and a hash would put some of them together. */
private final class GivenFold(count: Int, seed: Long) extends ValueHash {
  override def ofLong(value: Long): Int = Math.floorMod(value, count)
  override def ofDouble(value: Double): Int =
    if (value.toLong.toDouble == value) ofLong(value.toLong) else super.ofDouble(value)
  override def ofDecimal(value: BigDecimal): Int =
    if (Numbers.isIntegral(value)) ofLong(value.longValue) else super.ofDecimal(value)

  override protected def code(hash: Long): Int = Math.floorMod(Memory.mix(hash + seed), count)
}

/** A [[Draw]] for counting. Each task leaves its fingerprints with `taken`, if that is given. */
private final case class CountedDraw(draw: Draw, taken: Option[Fingerprints]) extends FoldRule {
  override def count: Int = draw.count
  override def fields: Seq[Field] = draw.fields
  override def coders(): Seq[Coder] = fields.indices.map(draw.coder)

  override def assigner(): FoldAssigner = new FoldAssigner {
    private val own = new Array[Int](fields.size)
    private val prints = taken.map(_.ofTask()).orNull

    override def assign(codes: Array[Array[Int]], rows: Int, folds: Array[Int]): Unit = {
      var row = 0
      while (row < rows) {
        var field = 0
        while (field < own.length) {
          own(field) = codes(field)(row)
          field += 1
        }
        val hash = draw.hash(own)
        folds(row) = draw.fold(hash, own)
        if (prints != null) prints.add(draw.fingerprint(hash, own))
        row += 1
      }
    }

    override def close(): Unit = taken.foreach(_.report(prints))
  }
}

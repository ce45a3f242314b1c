package sparkcat.folds

import java.math.BigDecimal

import org.apache.spark.sql.types.{BooleanType, NumericType}

import sparkcat.aggregation.{ClassLabel, FoldRule, Label}
import sparkcat.bytes.Memory
import sparkcat.keys.{Input, KeyCoder, Numbers}
import sparkcat.plan.{DoubleKernel, Kernel, KernelFactory}
import sparkcat.scan.{Coder, Field, WholeNumber}

/** Rows with equal values share a fold: a whole number modulo the folds, the rest by hash. */
private final case class FoldByValue(input: Input, count: Int, seed: Long) extends FoldRule {
  override def fields: Seq[Field] = input.fields
  override def assigner(partition: Int): Int => Int = fold => fold

  override def coders(): Seq[Coder] = input.coders(new KeyCoder {
    private val isWhole = Numbers.isWhole(input.dataType) || input.dataType == BooleanType
    private val isNumber = input.dataType.isInstanceOf[NumericType]

    override def ofNull(): Int = 0

    override def ofLong(key: Long): Int =
      if (isWhole) Math.floorMod(key, count)
      else if (isNumber) ofNumber(key, key)
      else ofHash(key)

    override def ofBytes(base: AnyRef, offset: Long, length: Int): Int = {
      val hash = Memory.hash(base, offset, length)
      if (isNumber) ofNumber(Memory.toArray(base, offset, length), hash) else ofHash(hash)
    }

    // Fold numbers often come as doubles, and a hash would put some of them together.
    private def ofNumber(key: Any, hash: Long): Int = Numbers.decode(key, input.dataType) match {
      case double: Double if double.toLong.toDouble == double => Math.floorMod(double.toLong, count)
      case exact: BigDecimal if Numbers.isIntegral(exact) => Math.floorMod(exact.longValue, count)
      case _ => ofHash(hash)
    }

    private def ofHash(hash: Long): Int = Math.floorMod(Memory.mix(hash + Memory.mix(seed)), count)
  })
}

/**
 * Deals each class's rows round the folds, in rounds that start at a random fold: even, yet blind
 * to any period in the data.
 */
private final case class FoldByPosition(label: Label, count: Int, seed: Long) extends FoldRule {
  override def fields: Seq[Field] = label.input.fields
  override def coders(): Seq[Coder] = label.classCoders()

  override def assigner(partition: Int): Int => Int = new (Int => Int) {
    private val next, left = new Array[Int](ClassLabel.MaxClasses + 1)
    private val stream = Memory.mix(Memory.mix(seed) + partition)
    private var labelled = 0L

    override def apply(labelClass: Int): Int =
      if (labelClass < 0) 0
      else {
        if (left(labelClass) == 0) startRound(labelClass)
        val fold = next(labelClass)
        next(labelClass) = if (fold + 1 == count) 0 else fold + 1
        left(labelClass) -= 1
        labelled += 1
        fold
      }

    // The first rows of a partition take turns, so that even two rows make two folds.
    private def startRound(labelClass: Int): Unit = {
      val start = if (labelled < 2) seed + partition + labelled else Memory.mix(stream + labelled)
      next(labelClass) = Math.floorMod(start, count)
      left(labelClass) = count
    }
  }
}

/** A row's fold, from the rule's fields and, if it is by position, the partition's number. */
private final case class FoldKernels(rule: FoldRule, byPosition: Boolean) extends KernelFactory {
  override def name: String = "sparkcat_fold"
  override def givesVector: Boolean = false

  override def newKernel(): Kernel = {
    val ruleCoders = rule.coders()
    val last = ruleCoders.size - 1
    new DoubleKernel((ruleCoders ++ Option.when(byPosition)(new WholeNumber)).toArray) {
      private var assign: Int => Int = _

      override def getAsDouble: Double = {
        if (assign == null) assign = rule.assigner(if (byPosition) codes(last + 1) else 0)
        assign(codes(last)).toDouble
      }
    }
  }
}

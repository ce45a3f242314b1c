package sparkcat.lookup

import sparkcat.plan.{
  CoderFactory,
  DenseVectorRow,
  DoubleKernel,
  Joined,
  Kernel,
  KernelFactory,
  VectorKernel
}
import sparkcat.scan.{Coder, Elements, WholeNumber}

/** What a lookup's values make. */
private[sparkcat] sealed trait Shape extends Product with Serializable {
  def passed: Seq[Passed] = Nil
}

private[sparkcat] object Shape {
  case object Scalar extends Shape

  /** The `passed` columns follow the values. */
  final case class Dense(override val passed: Seq[Passed] = Nil) extends Shape

  /** Each value is a slot to set to 1, or -1 for none. */
  final case class Slots(size: Int) extends Shape
}

/**
 * The values of some inputs. It reads each of their `parts` once, or else takes their rows as
 * `found`; then the passed columns; and then the fold, if there are any.
 */
private final case class LookupKernels(
    lookups: Seq[InputLookup],
    folds: Int,
    shape: Shape,
    found: Boolean = false)
    extends KernelFactory {
  @transient lazy val parts: IndexedSeq[PartLookup] =
    if (found) Vector.empty else lookups.flatMap(_.parts).distinct.toVector
  @transient private lazy val places = parts.zipWithIndex.toMap

  override def name: String = "sparkcat_lookup"
  override def canFail: Boolean = lookups.exists(_.canFail) || shape.passed.nonEmpty
  override def pureCoder(input: Int): Option[CoderFactory] =
    parts.lift(input).filterNot(_.part.field.each)
  override def givesVector: Boolean = shape != Shape.Scalar

  override def joined: Option[Joined] =
    Option.when(!found && lookups.exists(_.keyType.isComposite)) {
      Joined(
        lookups.map(l => (l.parts.map(places), Option.when(l.keyType.isComposite)(l))),
        copy(found = true))
    }

  override def newKernel(): Kernel = {
    val keys =
      if (found) lookups.map(_ => new WholeNumber) else parts.map(_.newCoder(strict = true))
    val starts = shape.passed.scanLeft(lookups.map(_.width).sum)(_ + _.width)
    val vector = new DenseVectorRow(starts.last)
    val passing = shape.passed.lazyZip(starts).map(_.coder(vector, _))
    val coders = (keys ++ passing ++ Option.when(folds > 1)(new WholeNumber)).toArray[Coder]
    val tables = lookups.zipWithIndex.map { case (lookup, i) =>
      if (found) new ValueRows(lookup, Array(i), joins = false)
      else new ValueRows(lookup, lookup.parts.map(places).toArray, lookup.keyType.isComposite)
    }
    shape match {
      case Shape.Scalar => new ScalarLookup(coders, tables.head, folds)
      case _: Shape.Dense => new VectorLookup(coders, tables.toArray, folds, vector)
      case Shape.Slots(size) => new SlotLookup(coders, tables.toArray, size)
    }
  }
}

private final class ScalarLookup(inputs: Array[Coder], rows: ValueRows, folds: Int)
    extends DoubleKernel(inputs) {
  private val values = rows.values

  override def getAsDouble: Double =
    if (folds == 1) values(rows(codes))
    else values(rows(codes) * folds + codes(codes.length - 1))
}

private final class VectorLookup(
    inputs: Array[Coder],
    tables: Array[ValueRows],
    folds: Int,
    vector: DenseVectorRow)
    extends VectorKernel(inputs) {
  override def get(): AnyRef = {
    val fold = if (folds > 1) codes(codes.length - 1) else 0
    var input, next = 0
    while (input < tables.length) {
      val rows = tables(input)
      val start = (rows(codes) * folds + fold) * rows.width
      var i = 0
      while (i < rows.width) {
        vector(next + i) = rows.values(start + i)
        i += 1
      }
      next += rows.width
      input += 1
    }
    vector.result
  }
}

private final class SlotLookup(inputs: Array[Coder], tables: Array[ValueRows], size: Int)
    extends VectorKernel(inputs) {
  private val entries = new SparseEntries(size, once = true)
  private val arrays = tables.map(rows => Elements.orNull(inputs(rows.first)))

  override def get(): AnyRef = {
    var input = 0
    while (input < tables.length) {
      val rows = tables(input)
      if (arrays(input) == null) entries.add(rows.values(rows(codes)).toInt, 1)
      else addAll(rows.values, arrays(input), rows(codes))
      input += 1
    }
    entries.result()
  }

  private def addAll(slots: Array[Double], array: Elements, count: Int): Unit =
    for (i <- 0 until count) entries.add(slots(array.codes(i)).toInt, 1)
}

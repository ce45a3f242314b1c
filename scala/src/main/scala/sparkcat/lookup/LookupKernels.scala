package sparkcat.lookup

import org.apache.spark.broadcast.Broadcast

import sparkcat.keys.{Input, KeyIndex, KeyType}
import sparkcat.plan._
import sparkcat.scan.{Coder, WholeNumber}

/** How one input of a frame is looked up. It holds no table, so plans and tasks stay small. */
private final case class InputLookup(
    position: Int,
    source: Input,
    keyType: KeyType,
    ancestorParts: Seq[Int],
    width: Int,
    raises: Boolean) {

  def isPure: Boolean = keyType.coders(source, KeyIndex(keyType.isLong).finder).forall(_.isPure)
}

private final case class RowCoders(tables: Broadcast[Array[AnyRef]], lookup: InputLookup)
    extends CoderFactory {

  def ofKeys(strict: Boolean): RowCoder =
    RowCoder(tables.value(lookup.position).asInstanceOf[Array[AnyRef]], lookup, strict)

  override def newCoder(strict: Boolean): Coder =
    lookup.keyType.coders(lookup.source, ofKeys(strict)).head
}

private final case class LookupKernels(
    tables: Broadcast[Array[AnyRef]],
    lookups: Seq[InputLookup],
    folds: Int,
    givesVector: Boolean)
    extends KernelFactory {

  override def name: String = "sparkcat_lookup"

  // A change of type can prove ambiguous value by value.
  override def canFail: Boolean = lookups.exists(l => l.raises || l.keyType != l.source.keyType)

  @transient private lazy val byInput = lookups.flatMap(l => l.source.fields.map(_ => l)).toVector

  override def pureCoder(input: Int): Option[CoderFactory] =
    byInput.lift(input).filter(_.isPure).map(RowCoders(tables, _))

  override def newKernel(): Kernel = {
    val rows = lookups.map(RowCoders(tables, _).ofKeys(strict = true))
    val keys = lookups.lazyZip(rows).map((l, row) => l.keyType.coders(l.source, row))
    val coders = (keys.flatten ++ Option.when(folds > 1)(new WholeNumber)).toArray
    val rowAt = keys.scanLeft(-1)(_ + _.size).tail.toArray
    val values = rows.map(_.values).toArray
    if (givesVector) new VectorLookup(coders, rowAt, values, lookups.map(_.width).toArray, folds)
    else if (folds > 1) new FoldedLookup(coders, rowAt(0), values(0), folds)
    else new ScalarLookup(coders, rowAt(0), values(0))
  }
}

private final class ScalarLookup(inputs: Array[Coder], rowAt: Int, values: Array[Double])
    extends DoubleKernel(inputs) {
  override def getAsDouble: Double = values(codes(rowAt))
}

private final class FoldedLookup(
    inputs: Array[Coder],
    rowAt: Int,
    values: Array[Double],
    folds: Int)
    extends DoubleKernel(inputs) {
  override def getAsDouble: Double = values(codes(rowAt) * folds + codes(rowAt + 1))
}

private final class VectorLookup(
    inputs: Array[Coder],
    rowAt: Array[Int],
    values: Array[Array[Double]],
    widths: Array[Int],
    folds: Int)
    extends VectorKernel(inputs) {
  private val vector = new DenseVectorRow(widths.sum)

  override def get(): AnyRef = {
    val fold = if (folds > 1) codes(codes.length - 1) else 0
    var input, next = 0
    while (input < values.length) {
      val width = widths(input)
      val start = (codes(rowAt(input)) * folds + fold) * width
      var i = 0
      while (i < width) {
        vector(next + i) = values(input)(start + i)
        i += 1
      }
      next += width
      input += 1
    }
    vector.result
  }
}

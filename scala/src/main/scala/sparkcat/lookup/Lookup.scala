package sparkcat.lookup

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.{Column, Dataset}

import sparkcat.keys.{Input, KeyType}
import sparkcat.model.{Encoding, FittedInput}
import sparkcat.plan.{DenseVectorRow, DoubleKernel, Frames, Kernel, KernelFactory, VectorKernel}
import sparkcat.scan.{Coder, WholeNumber}

/** How one input of a frame is looked up. It holds no table, so plans and tasks stay small. */
private final case class InputLookup(
    position: Int,
    source: Input,
    keyType: KeyType,
    ancestorParts: Seq[Int],
    raises: Boolean)

/** A model's values under one formula, broadcast once for each SparkContext that asks. */
private[sparkcat] final class Lookup(val inputs: Seq[FittedInput], val encodings: Seq[Encoding]) {
  private var shipped: Option[(SparkContext, Broadcast[Array[AnyRef]])] = None

  /** The values of the `sources`, each with its position in the model, out of `fold` if given. */
  def column(
      frame: Dataset[_],
      sources: Seq[(Input, Int)],
      asVector: Boolean,
      raises: Boolean,
      fold: Option[Column] = None): Column = {
    val lookups = sources.map { case (source, i) =>
      InputLookup(i, source, inputs(i).keyType, inputs(i).ancestorParts, raises)
    }
    val shape = encodings.head
    val tables = broadcast(frame.sparkSession.sparkContext)
    val keys = sources.flatMap(_._1.fields).map(_.in(frame))
    val kernels = LookupKernels(tables, lookups, shape.width, shape.views, asVector)
    Frames.call(frame, kernels, keys ++ fold)
  }

  private def broadcast(context: SparkContext): Broadcast[Array[AnyRef]] = synchronized {
    if (!shipped.exists(_._1 eq context)) {
      val arrays = inputs.lazyZip(encodings).map(Shipped(_, _)).toArray[AnyRef]
      shipped = Some((context, context.broadcast(arrays)))
    }
    shipped.get._2
  }
}

private final case class LookupKernels(
    tables: Broadcast[Array[AnyRef]],
    lookups: Seq[InputLookup],
    width: Int,
    views: Int,
    givesVector: Boolean)
    extends KernelFactory {

  override def name: String = "sparkcat_lookup"

  // A change of type can prove ambiguous value by value.
  override def canFail: Boolean = lookups.exists(l => l.raises || l.keyType != l.source.keyType)

  // The parts of a composite key are gathered in a buffer.
  private val pure = lookups.flatMap(l => l.source.fields.map(_ => !l.keyType.isComposite)).toVector
  override def isPure(input: Int): Boolean = pure.lift(input).contains(true)

  override def newKernel(): Kernel = {
    val finders = lookups.map(l => Finder(tables.value(l.position).asInstanceOf[Array[AnyRef]], l))
    val keys = lookups.lazyZip(finders).map((l, finder) => l.keyType.coders(l.source, finder))
    val coders = (keys.flatten ++ Option.when(views > 1)(new WholeNumber)).toArray
    val rowAt = keys.scanLeft(-1)(_ + _.size).tail.toArray
    val values = finders.map(_.values).toArray
    if (givesVector) new VectorLookup(coders, rowAt, values, width, views)
    else if (views > 1) new FoldedLookup(coders, rowAt(0), values(0), views)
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
    width: Int,
    views: Int)
    extends VectorKernel(inputs) {
  private val vector = new DenseVectorRow(values.length * width)

  override def get(): AnyRef = {
    val view = if (views > 1) codes(codes.length - 1) else 0
    var input = 0
    while (input < values.length) {
      val start = (codes(rowAt(input)) * views + view) * width
      var i = 0
      while (i < width) {
        vector(input * width + i) = values(input)(start + i)
        i += 1
      }
      input += 1
    }
    vector.result
  }
}

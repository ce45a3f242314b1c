package sparkcat.lookup

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.{Column, Dataset}

import sparkcat.keys.Input
import sparkcat.model.{Encoding, FittedInput}
import sparkcat.plan.Frames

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
      InputLookup(i, source, inputs(i).keyType, inputs(i).ancestorParts, encodings(i).width, raises)
    }
    val tables = broadcast(frame.sparkSession.sparkContext)
    val keys = sources.flatMap(_._1.fields).map(_.in(frame))
    val kernels = LookupKernels(tables, lookups, encodings.head.folds, asVector)
    Frames.call(kernels, keys ++ fold)
  }

  private def broadcast(context: SparkContext): Broadcast[Array[AnyRef]] = synchronized {
    if (!shipped.exists(_._1 eq context)) {
      val arrays = inputs.lazyZip(encodings).map(Shipped(_, _)).toArray[AnyRef]
      shipped = Some((context, context.broadcast(arrays)))
    }
    shipped.get._2
  }
}

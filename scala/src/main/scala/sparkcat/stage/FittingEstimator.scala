package sparkcat.stage

import org.apache.spark.ml.Estimator
import org.apache.spark.ml.param.ParamMap
import org.apache.spark.ml.util.{MLWritable, MLWriter}
import org.apache.spark.sql.Dataset

import sparkcat.model.{Classes, Counts, Fitted}
import sparkcat.params.StageParams
import sparkcat.plan.Frames
import sparkcat.shim.Spark
import sparkcat.storage.{Format, StageWriter}

/** The base of every estimator. */
private[sparkcat] abstract class FittingEstimator[E, M <: FittedModel[M]]
    extends Estimator[M]
    with StageParams[E]
    with MLWritable {

  protected def learn(dataset: Dataset[_]): M

  final override def fit(dataset: Dataset[_]): M =
    Handover.take(dataset).fold(fitOn(dataset))(_.asInstanceOf[M])

  private def fitOn(dataset: Dataset[_]): M = Spark.within(dataset) {
    transformSchema(dataset.schema)
    if (dataset.isStreaming) fail(s"$uid cannot be fitted on a stream. Fit it on a batch frame.")
    warnOfIdleParams()
    copyValues(learn(dataset)).setParent(this)
  }

  final override def copy(extra: ParamMap): E with Estimator[M] = defaultCopy(extra)

  final override def write: MLWriter = new StageWriter(this)

  protected final def state(
      counts: Counts,
      classes: Option[Classes] = None,
      layout: Option[String] = None): ModelState = {
    val params = Format.params(this)(param => get(param).orElse(getDefault(param)))
    new ModelState(
      Fitted(counts.inputs, counts.totals, counts.rows, classes, params, Frames.timeZone, layout))
  }
}

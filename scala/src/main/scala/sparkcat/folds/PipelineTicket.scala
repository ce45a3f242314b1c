package sparkcat.folds

import org.apache.spark.sql.Dataset

import sparkcat.plan.Frames

/**
 * Tells a model when the `Pipeline.fit` that fitted it asks for values to train later stages on.
 * Spark has no hook for that, so this reads the stack. It is made in fit, and no copy inherits it.
 */
private[sparkcat] final class PipelineTicket {
  // Each of the nested Pipeline.fit calls may ask once, the innermost first.
  private var unserved = PipelineCalls.depth
  private var held: Option[(Dataset[_] => Boolean, TrainingValues)] = None

  def isInPipeline: Boolean = unserved > 0

  /** Keeps the values of `frame` until the outermost Pipeline.fit ends. */
  def hold(frame: Dataset[_], values: TrainingValues): Unit = {
    held = Some((Frames.plan(_) eq Frames.plan(frame), values))
    PipelineEnd.await { () =>
      synchronized { held = None }
      values.free()
    }
  }

  /** A Pipeline first asks with the very frame of fit. One around it then derives that frame anew. */
  def valuesOf(frame: Dataset[_]): Option[TrainingValues] = synchronized {
    def isAlike(again: Dataset[_]) =
      again.columns.sameElements(frame.columns) && Frames.rowsHash(again) == Frames.rowsHash(frame)
    held = held.collect { case (isFitted, values) if isFitted(frame) => (isAlike _, values) }
    held.map(_._2)
  }

  /** Whether this transform is such a request. A tuner's fit in between means it is validation. */
  def redeem(): Boolean = synchronized {
    val granted = unserved > 0 && PipelineCalls.isNearestFit && PipelineCalls.depth <= unserved
    if (granted) unserved = PipelineCalls.depth - 1
    granted
  }

  /** A Pipeline checks the schema of its given stages only: so the model is being reused. */
  def noteSchemaCheck(): Unit = synchronized {
    if (unserved > 0 && PipelineCalls.isCheckingSchema) unserved = 0
  }
}

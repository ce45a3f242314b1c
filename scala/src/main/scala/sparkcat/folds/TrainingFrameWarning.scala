package sparkcat.folds

import java.util.concurrent.atomic.AtomicBoolean

import org.apache.spark.sql.Dataset

import sparkcat.plan.Frames

/** Tells once that the frame of fit is being scored with values that have seen its labels. */
private[sparkcat] final class TrainingFrameWarning(uid: String, fitted: Dataset[_]) {
  private val rows = Frames.rowsHash(fitted)
  private val unspoken = new AtomicBoolean(true)

  def take(frame: Dataset[_]): Option[String] =
    Option.when(unspoken.get && Frames.rowsHash(frame) == rows && unspoken.getAndSet(false))(
      s"$uid: transform was given the training frame, so each value has seen its row's label. " +
        "To train on them, use transformTraining.")
}

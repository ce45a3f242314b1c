package sparkcat.stage

import scala.collection.mutable

import org.apache.spark.sql.DataFrame

import sparkcat.folds.TrainingFrameWarning
import sparkcat.lookup.Lookup
import sparkcat.model.{Fitted, Formula}
import sparkcat.storage.Snapshot
import sparkcat.util.Parallel

/** The few values last asked for. Whoever asks for one that is being made waits for it. */
private final class Recent[V](capacity: Int) {
  private val values = mutable.LinkedHashMap.empty[String, V]

  def apply(key: String)(make: => V): V = synchronized {
    val value = values.remove(key).getOrElse(make)
    values(key) = value
    if (values.size > capacity) values.remove(values.head._1)
    value
  }
}

/** What all copies of a model share: its statistics, and what was last computed from them. */
private[sparkcat] final class ModelState(val fitted: Fitted) extends Serializable {
  @transient private lazy val lookups = new Recent[Lookup](2)
  @transient private lazy val frames = new Recent[DataFrame](4)

  @transient @volatile var warning: TrainingFrameWarning = _

  def lookup(formula: Formula): Lookup = lookups(formula.key)(ModelState.lookup(fitted, formula))

  /** A Connect server asks again for each frame derived from one that took eager work. */
  def remembered(token: String)(frame: => DataFrame): DataFrame = frames(token)(frame)
}

private[sparkcat] object ModelState {
  def lookup(fitted: Fitted, formula: Formula): Lookup =
    new Lookup(fitted.inputs, Parallel.map(fitted.inputs.indices)(formula.encode(fitted, _)))

  /** A loaded model scores with the very values that were saved. */
  def apply(snapshot: Snapshot): ModelState = {
    val state = new ModelState(snapshot.fitted)
    state.lookups(snapshot.formula)(new Lookup(snapshot.fitted.inputs, snapshot.encodings))
    state
  }
}

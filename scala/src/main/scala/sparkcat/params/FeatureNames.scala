package sparkcat.params

import scala.collection.mutable

private[sparkcat] object FeatureNames {
  private val Rejected = """[\x00-\x20",:<\[\]{}]+""".r

  /** Names that LightGBM and XGBoost take, all distinct. */
  def portable(names: Seq[String]): Seq[String] = {
    val cleaned = names.map(Rejected.replaceAllIn(_, "_"))
    val (taken, used) = (mutable.Set(cleaned: _*), mutable.Set.empty[String])
    cleaned.map { name =>
      if (used.add(name)) name else Iterator.from(2).map(n => s"${name}_$n").find(taken.add).get
    }
  }
}

package sparkcat.model

/** Turns statistics into values. */
private[sparkcat] trait Formula {

  /** Equal for two formulas just when they give one model the same values. */
  def key: String
  def encode(fitted: Fitted, input: Int): Encoding
}

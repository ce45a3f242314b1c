package sparkcat.util

private[sparkcat] object Text {
  private val MaxShown = 200

  /** A user's value, cut to what a message can hold. */
  def brief(value: Any): String = {
    val text = String.valueOf(value)
    val length = text.codePointCount(0, text.length)
    if (length <= MaxShown) text
    else s"${text.take(text.offsetByCodePoints(0, MaxShown))}... ($length characters)"
  }
}

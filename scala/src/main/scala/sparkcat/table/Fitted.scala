package sparkcat.table

/**
 * What fit learned of one input. Under a hierarchy of columns its key is the whole path, and
 * `levels` holds a table for each ancestor, top first, before its own.
 */
private[sparkcat] final case class FittedInput(
    name: String,
    keyType: KeyType,
    levels: IndexedSeq[Table]) {

  def leaves: Table = levels.last

  /** Where each level starts among the rows of an [[Encoding]], then the row for unseen keys. */
  def offsets: IndexedSeq[Int] = levels.scanLeft(0)(_ + _.size)

  /** How many parts of the key each ancestor's key has. */
  def ancestorParts: Seq[Int] = (1 until levels.size).map(keyType.prefix(_).parts.size)
}

/** The classes of a multiclass label. Their ids are in sorted order. */
private[sparkcat] final case class Classes(keyType: KeyType, index: KeyIndex) {
  def keys: Seq[Any] = Seq.tabulate(index.size)(KeyCapture.of(index, _))
}

/**
 * All that fit learned. It never changes, and copies of a model share it.
 *
 * @param totals one key, with the statistics of all rows
 * @param params the JSON of each Param as it was in fit
 */
private[sparkcat] final case class Fitted(
    inputs: IndexedSeq[FittedInput],
    totals: Table,
    rows: Long,
    classes: Option[Classes],
    params: Map[String, String],
    timeZone: String)

/**
 * The values of one input: a row for each key of each level, then one for unseen keys. A row has
 * `views` (1, or one per fold) times `width` doubles.
 *
 * @param unseen for each leaf, whether it only holds an ancestor's value; empty if none does
 * @param smoothing what was used at each level, top first
 */
private[sparkcat] final class Encoding(
    val values: Array[Double],
    val width: Int = 1,
    val views: Int = 1,
    val unseen: Array[Boolean] = Array.emptyBooleanArray,
    val smoothing: Seq[Double] = Nil) {

  def isSeen(leaf: Int): Boolean = unseen.isEmpty || !unseen(leaf)
  def row(number: Int): Array[Double] = values.slice(number * width, (number + 1) * width)
}

private[sparkcat] object Encoding {
  def ofLeaves(input: FittedInput, unseen: Double)(value: Int => Double): Encoding = {
    val values = new Array[Double](input.leaves.size + 1)
    java.util.Arrays.setAll(values, (id: Int) => if (id < values.length - 1) value(id) else unseen)
    new Encoding(values)
  }
}

/** Turns statistics into values. */
private[sparkcat] trait Formula {

  /** Equal for two formulas just when they give one model the same values. */
  def key: String
  def encode(fitted: Fitted, input: Int): Encoding
}

package sparkcat.keys

import org.apache.spark.sql.types._

import sparkcat.plan.Values
import sparkcat.scan.Coder

/**
 * The type of a category. A combination is a struct that cannot itself be null.
 *
 * Keys are longs where the type allows, else bytes, and sort as their values do.
 */
private[sparkcat] final case class KeyType(dataType: DataType, combined: Boolean) {
  import KeyType._

  /** The columns of a combination, or the type itself. */
  def members: Seq[StructField] = dataType match {
    case struct: StructType if combined => struct.fields.toSeq
    case _ => Seq(StructField("", dataType))
  }

  /** The types of the values that make a key. A struct adds one of its own, for being null. */
  def parts: Seq[DataType] = members.flatMap(m => Input.fieldsOf(Nil, m.dataType)).map(_.declared)

  def isComposite: Boolean = dataType.isInstanceOf[StructType]

  def isLong: Boolean = dataType match {
    case _: StructType | _: StringType | BinaryType => false
    case decimal: DecimalType => !Numbers.isWide(decimal)
    case _ => true
  }

  /** The combination of the first `count` members. */
  def prefix(count: Int): KeyType = KeyType(StructType(members.take(count)), combined = true)

  def requireSupported(column: String): Unit = parts.filterNot(isSupported).foreach {
    case text: StringType =>
      throw new IllegalArgumentException(
        s"Column '$column' has the type ${text.simpleString}, and sparkcat compares text by its " +
          "bytes. Apply lower() or the like, then collate(..., 'UTF8_BINARY').")
    case other =>
      throw new IllegalArgumentException(
        s"Column '$column' has the type ${other.simpleString}, which cannot be a category. Use a " +
          "string, boolean, numeric, date, timestamp or binary column, or a struct of them.")
  }

  /**
   * Coders for the fields of `source`, of which the last gives the key to `target`. A type that
   * cannot match fails only at its first value, as readers guess one for a column of nulls.
   */
  def coders(source: Input, target: KeyCoder): Seq[Coder] = {
    def refuse(cause: String): Nothing = throw new IllegalArgumentException(
      s"Column '${source.name}' was ${dataType.simpleString} in fit and is " +
        s"${source.keyType.dataType.simpleString} now$cause. Read it as ${dataType.simpleString}, " +
        "by giving the reader the training schema (a cast cannot bring back lost zeros or digits).")

    val present = source.keyType
    if (combined != present.combined || members.size != present.members.size) refuse("")
    if (!present.parts.forall(isSupported)) refuse("")
    val targets =
      (if (isComposite) CompositeKey.coders(parts.size, target) else Seq(target)).iterator

    def ofAll(was: Seq[StructField], now: Seq[StructField]): Seq[Coder] =
      was.zip(now).flatMap { case (was, now) => of(was.dataType, now.dataType) }

    def of(was: DataType, now: DataType): Seq[Coder] = (was, now) match {
      case (was: StructType, now: StructType)
          if was.fieldNames.corresponds(now.fieldNames)(_.equalsIgnoreCase(_)) =>
        val presence = targets.next()
        presence +: ofAll(was, now)
      case (_: NumericType, _: NumericType | StringType) =>
        Seq(Numbers.coder(was, now, targets.next(), value => refuse(s", so $value is ambiguous")))
      case _ if was == now => Seq(targets.next())
      case _ =>
        val nulls = Input.fieldsOf(Nil, was).map(_ => targets.next())
        val other: String => Int =
          if (was == NullType && !now.isInstanceOf[StructType]) nulls.head.ofUnmatched
          else _ => refuse(", so a match would be a guess")
        Input.fieldsOf(Nil, now).tail.map(_ => new NullOr(Nil, other)) :+ new NullOr(nulls, other)
    }

    ofAll(members, present.members)
  }

  /** The value that a key stands for, as [[Values]] takes it. */
  def decode(key: Any): Any = key match {
    case bytes: Array[Byte] if isComposite =>
      val remaining = CompositeKey.split(bytes).iterator
      val values = members.map(member => assemble(member.dataType, remaining))
      if (combined) values else values.head
    case _ => Numbers.decode(key, dataType)
  }

  def show(key: Any): String = {
    def text(value: Any, dataType: DataType): String = (value, dataType) match {
      case (CompositeKey.Unmatched(text), _) => text
      // One that is looked up may be past the range of the type.
      case (whole: Long, _) if Numbers.isWhole(dataType) => whole.toString
      case (values: Seq[_], struct: StructType) =>
        values.lazyZip(struct).map((v, f) => text(v, f.dataType)).mkString("(", ", ", ")")
      case _ => Values.show(value, dataType)
    }
    text(decode(key), dataType)
  }
}

private[sparkcat] object KeyType {
  private def isSupported(part: DataType): Boolean = part match {
    case _: NumericType | StringType | BooleanType | BinaryType | NullType => true
    case DateType | TimestampType | TimestampNTZType => true
    case struct: StructType => struct.nonEmpty
    case _ => false
  }

  private def assemble(dataType: DataType, parts: Iterator[Any]): Any = dataType match {
    case struct: StructType =>
      val present = parts.next() != null
      val values = struct.fields.toSeq.map(field => assemble(field.dataType, parts))
      if (present) values else null
    case _ => Numbers.decode(parts.next(), dataType)
  }
}

package sparkcat.keys

import java.math.BigDecimal

import org.apache.spark.sql.types._

import sparkcat.bytes.Memory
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

  def requireSupported(column: String): Unit = parts.foreach {
    case text: StringType if text != StringType =>
      throw new IllegalArgumentException(
        s"Column '$column' has the type ${text.simpleString}, and sparkcat compares text by its " +
          "bytes. Apply lower() or the like, then collate(..., 'UTF8_BINARY').")
    case _: NumericType | _: StringType | BooleanType | BinaryType | NullType => ()
    case DateType | TimestampType | TimestampNTZType => ()
    case struct: StructType if struct.nonEmpty => ()
    case other =>
      throw new IllegalArgumentException(
        s"Column '$column' has the type ${other.simpleString}, which cannot be a category. Use a " +
          "string, boolean, numeric, date, timestamp or binary column, or a struct of them.")
  }

  /** Coders for the fields of `source`, of which the last gives the key to `target`. */
  def coders(source: Input, target: KeyCoder): Seq[Coder] = {
    def refuse(cause: String): Nothing = throw new IllegalArgumentException(
      s"Column '${source.name}' was ${dataType.simpleString} in fit and is " +
        s"${source.keyType.dataType.simpleString} now$cause. Read it as ${dataType.simpleString}, " +
        "by giving the reader the training schema (a cast cannot bring back lost zeros or digits).")

    if (combined != source.keyType.combined || parts.size != source.fields.size) refuse("")
    val targets = if (isComposite) CompositeKey.coders(parts.size, target) else Seq(target)
    parts.lazyZip(source.fields).lazyZip(targets).map { (fitted, field, target) =>
      (fitted, field.declared) match {
        case (was: StructType, now: StructType) =>
          if (was.fieldNames.corresponds(now.fieldNames)(_.equalsIgnoreCase(_))) target
          else refuse("")
        case (_: StructType, _) | (_, _: StructType) => refuse("")
        case (_, NullType) => target
        case (NullType, _) => new OnlyNull(target)
        case (_: NumericType, now @ (_: NumericType | StringType)) =>
          Numbers.coder(fitted, now, target, value => refuse(s", so $value is ambiguous"))
        case (was, now) => if (was == now) target else refuse(", so a match would be a guess")
      }
    }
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
      case (values: Seq[_], struct: StructType) =>
        values.lazyZip(struct).map((v, f) => text(v, f.dataType)).mkString("(", ", ", ")")
      case _ => Values.show(value, dataType)
    }
    text(decode(key), dataType)
  }
}

private[sparkcat] object KeyType {
  private def assemble(dataType: DataType, parts: Iterator[Any]): Any = dataType match {
    case struct: StructType =>
      val present = parts.next() != null
      val values = struct.fields.toSeq.map(field => assemble(field.dataType, parts))
      if (present) values else null
    case _ => Numbers.decode(parts.next(), dataType)
  }

  /** For a column that had no type in fit, having only nulls. */
  private final class OnlyNull(target: KeyCoder) extends Coder {
    override def isPure: Boolean = target.isPure
    override def ofNull(): Int = target.ofNull()
    override def ofLong(value: Long): Int = target.ofUnmatched(value.toString)
    override def ofDouble(value: Double): Int =
      if (value.isNaN) ofNull() else target.ofUnmatched(value.toString)
    override def ofDecimal(value: BigDecimal): Int = target.ofUnmatched(value.toString)
    override def ofBytes(base: AnyRef, offset: Long, length: Int): Int =
      target.ofUnmatched(Memory.text(base, offset, length))
  }
}

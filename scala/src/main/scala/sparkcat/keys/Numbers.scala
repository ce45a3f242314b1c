package sparkcat.keys

import java.lang.Double.{doubleToRawLongBits, longBitsToDouble}
import java.math.{BigDecimal, BigInteger}

import scala.util.Try

import org.apache.spark.sql.types._

import sparkcat.bytes.Memory
import sparkcat.scan.Coder

/** How numbers become keys, and how a number or text of one type finds a key of another. */
private[sparkcat] object Numbers {
  private val Numeral = """[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?""".r
  private val WideBytes = 16
  private val WideBias = BigInteger.ONE.shiftLeft(8 * WideBytes - 1)

  def isWhole(dataType: DataType): Boolean =
    Seq(ByteType, ShortType, IntegerType, LongType).contains(dataType)

  def isWide(decimal: DecimalType): Boolean = decimal.precision > 18

  /** `refuse` is called with a value that may or may not be meant to match. */
  def coder(
      fitted: DataType,
      source: DataType,
      target: KeyCoder,
      refuse: String => Nothing): Coder =
    fitted match {
      case _ if isWhole(fitted) && isWhole(source) => target
      case FloatType | DoubleType => new ToFloating(fitted, source, target, refuse)
      case decimal: DecimalType => new ToDecimal(decimal, source, target, refuse)
      case _ => new ToWhole(fitted, source, target, refuse)
    }

  /** The number that a non-null key stands for, as a [[Coder]] would be given it. */
  def decode(key: Any, fitted: DataType): Any = (key, fitted) match {
    case (bits: Long, FloatType | DoubleType) => longBitsToDouble(flipNegative(bits))
    case (unscaled: Long, decimal: DecimalType) => BigDecimal.valueOf(unscaled, decimal.scale)
    case (bytes: Array[Byte], decimal: DecimalType) =>
      new BigDecimal(new BigInteger(1, bytes).subtract(WideBias), decimal.scale)
    case _ => key
  }

  /** Makes the bits of doubles sort as longs, and is its own inverse. */
  private def flipNegative(bits: Long): Long = bits ^ (bits >> 63 & Long.MaxValue)

  /** Whether the type has the number that this key stands for. */
  def holds(dataType: DataType, key: Any): Boolean = key match {
    case whole: Long if isWhole(dataType) =>
      BigInteger.valueOf(whole).bitLength < 8 * dataType.defaultSize
    case _ => true
  }

  def isIntegral(value: BigDecimal): Boolean = value.stripTrailingZeros.scale <= 0

  private abstract class Converter(source: DataType, target: KeyCoder) extends Coder {

    /** From here on, neighbouring whole numbers have the same floating-point value. */
    protected final val exactBelow: Double = math.pow(2, if (source == FloatType) 24 else 53)

    protected def ofNumeral(text: String): Int = ofDecimal(new BigDecimal(text))
    protected def ofNumber(value: Double): Int

    protected final def show(value: Double): String =
      if (source == FloatType) value.toFloat.toString else value.toString

    final override def ofNull(): Int = target.ofNull()
    final override def isPure: Boolean = target.isPure
    final override def ofDouble(value: Double): Int = if (value.isNaN) ofNull() else ofNumber(value)

    final override def ofBytes(base: AnyRef, offset: Long, length: Int): Int = {
      val text = Memory.text(base, offset, length)
      text.trim match {
        case numeral @ Numeral(_*) => ofNumeral(numeral)
        case "NaN" | "nan" => ofNull()
        case "Infinity" | "Inf" | "inf" => ofNumber(Double.PositiveInfinity)
        case "-Infinity" | "-Inf" | "-inf" => ofNumber(Double.NegativeInfinity)
        case _ => target.ofUnmatched(text)
      }
    }
  }

  private final class ToWhole(
      fitted: DataType,
      source: DataType,
      target: KeyCoder,
      refuse: String => Nothing)
      extends Converter(source, target) {
    private val range = math.pow(2, fitted.defaultSize * 8.0 - 1)

    override def ofLong(value: Long): Int = target.ofLong(value)

    override protected def ofNumber(value: Double): Int =
      if (value != math.rint(value) || value.abs > range) target.ofUnmatched(show(value))
      else if (value.abs >= exactBelow) refuse(show(value))
      else target.ofLong(value.toLong)

    override def ofDecimal(value: BigDecimal): Int =
      if (isIntegral(value) && value.toBigInteger.bitLength < 64) target.ofLong(value.longValue)
      else target.ofUnmatched(value.toString)
  }

  private final class ToFloating(
      fitted: DataType,
      source: DataType,
      target: KeyCoder,
      refuse: String => Nothing)
      extends Converter(source, target) {
    private val sameType = fitted == source

    // Adding 0.0 turns -0.0 into 0.0.
    private def key(value: Double): Int =
      target.ofLong(flipNegative(doubleToRawLongBits(value + 0.0)))

    override protected def ofNumber(value: Double): Int =
      if (sameType || value == math.rint(value)) key(value) else refuse(show(value))

    override protected def ofNumeral(text: String): Int =
      key(if (fitted == FloatType) text.toFloat.toDouble else text.toDouble)

    override def ofLong(value: Long): Int =
      if (value.toDouble.toLong == value && value != Long.MaxValue) key(value.toDouble)
      else target.ofUnmatched(value.toString)

    override def ofDecimal(value: BigDecimal): Int =
      if (!isIntegral(value)) refuse(value.toPlainString)
      else if (new BigDecimal(value.doubleValue).compareTo(value) == 0) key(value.doubleValue)
      else target.ofUnmatched(value.toPlainString)
  }

  private final class ToDecimal(
      fitted: DecimalType,
      source: DataType,
      target: KeyCoder,
      refuse: String => Nothing)
      extends Converter(source, target) {

    override def ofLong(value: Long): Int = ofDecimal(BigDecimal.valueOf(value))

    override protected def ofNumber(value: Double): Int = {
      val whole = value == math.rint(value)
      if (value.isInfinite || !whole && fitted.scale == 0) target.ofUnmatched(show(value))
      else if (!whole || value.abs >= exactBelow) refuse(show(value))
      else ofLong(value.toLong)
    }

    override def ofDecimal(value: BigDecimal): Int =
      Try(value.setScale(fitted.scale)).toOption.filter(_.precision <= fitted.precision) match {
        case None => target.ofUnmatched(value.toString)
        case Some(exact) if !isWide(fitted) => target.ofLong(exact.unscaledValue.longValue)
        case Some(exact) =>
          val digits = exact.unscaledValue.add(WideBias).toByteArray.takeRight(WideBytes)
          target.applyAsInt(new Array[Byte](WideBytes - digits.length) ++ digits)
      }
  }
}

package sparkcat.tabular

import org.apache.spark.sql.types._

import sparkcat.keys.{Input, KeyType}
import sparkcat.params.InputNames
import sparkcat.scan.{Calendar, Field}

/** A value of each row that features are made of: a `column`, or the `unit` of a date or time in it. */
private[sparkcat] final case class Source(
    name: String,
    column: String,
    dataType: DataType,
    unit: Option[String] = None) {
  def in(names: InputNames, timeZone: String): Input = {
    val input = names.resolve(column, "The model")
    unit.fold(input) { unit =>
      if (
        !Source.Times(input.dataType) && input.dataType != StringType && input.dataType != NullType
      )
        throw new IllegalArgumentException(
          s"Column '$column' was ${dataType.simpleString} in fit and is ${input.dataType.simpleString} now. Cast it.")
      val field = Field(
        input.fields.head.path,
        IntegerType,
        calendar = Some(Calendar(unit, dataType, timeZone)))
      Input(name, KeyType(IntegerType, combined = false), Seq(field))
    }
  }
}

private[sparkcat] object Source {
  private val Times = Set[DataType](DateType, TimestampType, TimestampNTZType)

  /** Of a column that is no vector. `isTaken` knows the names that a part of a time must not have. */
  def allOf(input: Input, isTaken: String => Boolean): Seq[Source] = input.dataType match {
    case StringType | BooleanType | NullType | _: NumericType =>
      Seq(Source(input.name, input.name, input.dataType))
    case time if Times(time) =>
      Calendar.unitsOf(time).map { unit =>
        val name = Iterator
          .iterate(s"${input.name.replaceAll("[`,()]", "")}_$unit".trim)(_ + "_")
          .find(!isTaken(_))
          .get
        Source(name, input.name, time, Some(unit))
      }
    case other =>
      throw new IllegalArgumentException(
        s"Column '${input.name}' has the type ${other.simpleString}, and TableEncoder takes text, booleans, numbers, " +
          "dates, times and vectors. Name it in excludeCols, or convert it.")
  }
}

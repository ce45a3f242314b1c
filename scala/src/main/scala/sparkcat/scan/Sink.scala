package sparkcat.scan

/** Keeps or passes on the keys that it is given, and has no code for them. */
private[sparkcat] abstract class Sink extends Coder {
  protected def putNull(): Unit
  protected def putLong(value: Long): Unit
  protected def putBytes(base: AnyRef, offset: Long, length: Int): Unit

  final override def isPure: Boolean = false

  final override def ofNull(): Int = {
    putNull()
    Sink.NoCode
  }

  final override def ofLong(value: Long): Int = {
    putLong(value)
    Sink.NoCode
  }

  final override def ofBytes(base: AnyRef, offset: Long, length: Int): Int = {
    putBytes(base, offset, length)
    Sink.NoCode
  }
}

private[sparkcat] object Sink {
  final val NoCode = 0
}

/** The same for the values of any numeric column. */
private[sparkcat] abstract class NumberSink extends NumberCoder {
  protected def put(value: Double): Unit

  final override def isPure: Boolean = false

  final override protected def ofNumber(value: Double): Int = {
    put(value)
    Sink.NoCode
  }
}

package sparkcat.keys

import sparkcat.bytes.Memory
import sparkcat.scan.{Coder, Sink}

/** A coder of keys as tables hold them: null, a long, or bytes. */
private[sparkcat] abstract class KeyCoder extends Coder {

  /** A value that no key of this type can equal, such as 1.5 or "NA" among ints. */
  def ofUnmatched(text: String): Int = -1
}

/** Keeps the last key that it was given, as null, a Long or an Array[Byte]. */
private[sparkcat] final class KeyCapture extends KeyCoder {
  var key: Any = _

  override def ofNull(): Int = keep(null)
  override def ofLong(value: Long): Int = keep(value)
  override def ofBytes(base: AnyRef, offset: Long, length: Int): Int =
    keep(Memory.toArray(base, offset, length))
  override def isPure: Boolean = false

  private def keep(value: Any): Int = {
    key = value
    Sink.NoCode
  }
}

private[sparkcat] object KeyCapture {
  def of(index: KeyIndex, id: Int): Any = {
    val capture = new KeyCapture
    index.emit(id, capture)
    capture.key
  }

  def replay(key: Any, coder: Coder): Int = key match {
    case null => coder.ofNull()
    case long: Long => coder.ofLong(long)
    case bytes => coder.applyAsInt(bytes.asInstanceOf[AnyRef])
  }
}

package sparkcat.storage

import java.io.{EOFException, FileNotFoundException, FilterInputStream, IOException}
import java.nio.charset.StandardCharsets.UTF_8

import scala.util.Using
import scala.util.control.NonFatal

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileSystem, LocalFileSystem, Path}
import org.apache.parquet.hadoop.util.HadoopStreams
import org.apache.parquet.io._

/** A saved stage's folder, read and written by the driver alone: no Spark job is started. */
private[sparkcat] final class Folder(val root: Path, val conf: Configuration) {

  // Hadoop's local checksum files would go stale when another tool rewrites a data file.
  private val files: FileSystem = root.getFileSystem(conf) match {
    case local: LocalFileSystem => local.getRaw
    case other => other
  }

  def path(file: String): Path = files.makeQualified(new Path(root, file))

  def list(folder: String): Seq[String] = {
    val names =
      try files.listStatus(path(folder)).toSeq.map(_.getPath.getName)
      catch { case _: FileNotFoundException => Nil }
    names
      .filterNot(name => name.startsWith("_") || name.startsWith("."))
      .sorted
      .map(s"$folder/" + _)
  }

  def readText(file: String): String =
    Using.resource(files.open(path(file)))(in => new String(in.readAllBytes(), UTF_8))

  def writeText(file: String, text: String): Unit =
    Using.resource(files.create(path(file), false))(_.write(text.getBytes(UTF_8)))

  /** What the file system throws comes as a [[Folder.Fault]], unlike what Parquet makes of the bytes. */
  def input(file: String): InputFile = new InputFile {
    private def guarded[A](call: => A): A =
      try call
      catch {
        case NonFatal(cause) if !cause.isInstanceOf[EOFException] =>
          throw new Folder.Fault(file, cause)
      }

    override def getLength: Long = guarded(files.getFileStatus(path(file)).getLen)
    override def toString: String = file

    override def newStream(): SeekableInputStream = {
      val stream = guarded(files.open(path(file)))
      val reading = new FilterInputStream(stream) {
        override def read(): Int = guarded(stream.read())
        override def read(into: Array[Byte], at: Int, count: Int): Int =
          guarded(stream.read(into, at, count))
      }
      new DelegatingSeekableInputStream(reading) {
        override def getPos: Long = stream.getPos
        override def seek(position: Long): Unit = guarded(stream.seek(position))
      }
    }
  }

  def output(file: String): OutputFile = new OutputFile {
    override def create(blockSize: Long): PositionOutputStream =
      HadoopStreams.wrap(files.create(path(file), false))
    override def createOrOverwrite(blockSize: Long): PositionOutputStream = create(blockSize)
    override def getPath: String = path(file).toString
    override def supportsBlockSize(): Boolean = false
    override def defaultBlockSize(): Long = 0
  }
}

private[sparkcat] object Folder {
  final class Fault(file: String, cause: Throwable)
      extends IOException(s"$file could not be read: $cause", cause)

  def local(path: String, conf: Configuration): Folder =
    new Folder(new Path(new java.io.File(path).toURI), conf)
}

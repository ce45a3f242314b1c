package sparkcat.storage

import java.nio.charset.StandardCharsets.UTF_8

import scala.util.Using

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileSystem, LocalFileSystem, Path}
import org.apache.parquet.hadoop.util.HadoopStreams
import org.apache.parquet.io.{InputFile, OutputFile, PositionOutputStream, SeekableInputStream}

/** A saved stage's folder, read and written by the driver alone: no Spark job is started. */
private[sparkcat] final class Folder(val root: Path, val conf: Configuration) {

  // Hadoop's local checksum files would go stale when another tool rewrites a data file.
  private val files: FileSystem = root.getFileSystem(conf) match {
    case local: LocalFileSystem => local.getRaw
    case other => other
  }

  def list(folder: String): Seq[String] = {
    val path = new Path(root, folder)
    val names = if (files.exists(path)) files.listStatus(path).toSeq.map(_.getPath.getName) else Nil
    names
      .filterNot(name => name.startsWith("_") || name.startsWith("."))
      .sorted
      .map(s"$folder/" + _)
  }

  def readText(file: String): String =
    Using.resource(files.open(new Path(root, file)))(in => new String(in.readAllBytes(), UTF_8))

  def writeText(file: String, text: String): Unit =
    Using.resource(files.create(new Path(root, file), false))(_.write(text.getBytes(UTF_8)))

  def input(file: String): InputFile = new InputFile {
    private val path = new Path(root, file)
    override def getLength: Long = files.getFileStatus(path).getLen
    override def newStream(): SeekableInputStream = HadoopStreams.wrap(files.open(path))
    override def toString: String = file
  }

  def output(file: String): OutputFile = new OutputFile {
    override def create(blockSize: Long): PositionOutputStream =
      HadoopStreams.wrap(files.create(new Path(root, file), false))
    override def createOrOverwrite(blockSize: Long): PositionOutputStream = create(blockSize)
    override def supportsBlockSize(): Boolean = false
    override def defaultBlockSize(): Long = 0
  }
}

private[sparkcat] object Folder {
  def local(path: String, conf: Configuration): Folder =
    new Folder(new Path(new java.io.File(path).toURI), conf)
}

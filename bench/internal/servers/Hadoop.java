import java.io.File;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/**
 * Runs a mini cluster on loopback, or copies a folder through Hadoop's own protocol.
 *
 * <pre>
 * Hadoop RPC_PORT serve HTTP_PORT
 * Hadoop RPC_PORT get|put PATH LOCAL
 * </pre>
 */
public class Hadoop {
  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    conf.setInt("dfs.replication", 1);
    if (args[1].equals("serve")) {
      conf.setInt("dfs.ls.limit", 100); // so that listings have pages
      conf.setLong("dfs.blocksize", 4 << 20); // so that files have blocks
      MiniDFSCluster cluster = new MiniDFSCluster.Builder(conf, new File("data").getAbsoluteFile())
          .nameNodePort(Integer.parseInt(args[0]))
          .nameNodeHttpPort(Integer.parseInt(args[2]))
          .build();
      cluster.waitActive();
      cluster.getFileSystem().mkdirs(new Path("/bucket"));
      Thread.currentThread().join();
    }
    FileSystem hdfs = FileSystem.get(URI.create("hdfs://127.0.0.1:" + args[0]), conf);
    if (args[1].equals("get")) {
      FileUtil.copy(hdfs, new Path(args[2]), new File(args[3]), false, conf);
    } else {
      FileUtil.copy(new File(args[3]), hdfs, new Path(args[2]), false, conf);
    }
  }
}

//! Which uploads happen now, later or in the background, and the thread that does the last.
//!
//! An asset is absent, on its way here, or resident. The background thread allocates, copies and
//! waits on its own handle to the device, so a frame pays only for taking the result over.

use super::heap::{BlankPage, FIRST_BYTE};
use super::levels::Chain;
use super::mesh::{MeshKey, Packed, Placed, estimated_size};
use super::texture::{Filled, TextureKey};
use super::{Compiler, MaterialClass, ResidentAssets};
use crate::backend::DeviceError;
use crate::id::Tag;
use crate::render::device::{DropQueue, Gpu, Uploader};
use crate::render::{Error, Uploads};
use crate::revision::Revision;
use crate::{MaterialId, Mesh, RenderAssets, Texture};
use rustc_hash::FxHashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};

/// Smaller assets are uploaded between frames, where meshes can share a page and so a draw call.
const MIN_BACKGROUND_BYTES: u64 = 128 << 10;

/// The most assets that one frame uploads itself or takes over. Each costs tens of microseconds.
const ASSETS_PER_FRAME: u32 = 16;

/// A tiny mesh or a material costs about this share of an asset.
const TINY_SHARES: u32 = 16;
const TINY_BYTES: u64 = 8 << 10;

/// Taking a texture over costs about three assets, since its mip levels are then made.
const TEXTURE_SHARES: u32 = 3 * TINY_SHARES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum AssetKey {
    Mesh(MeshKey),
    Texture(TextureKey),
}

impl AssetKey {
    pub(super) fn tag(&self) -> Tag {
        match self {
            Self::Mesh(key) => key.id.0.tag,
            Self::Texture(key) => key.id.0.tag,
        }
    }

    /// Whether a copy of this revision is both current and not resident yet.
    pub(super) fn is_wanted(
        &self,
        revision: Revision,
        assets: &RenderAssets,
        copies: &ResidentAssets,
    ) -> bool {
        match self {
            Self::Mesh(MeshKey { id, has_levels }) => {
                assets.meshes.get(id.0).is_some_and(|entry| {
                    let has_levels = *has_levels && !entry.value.is_released();
                    entry.revision == revision && copies.mesh(*id, has_levels).is_none()
                })
            }
            Self::Texture(key) => {
                key.revision(assets) == Some(revision) && !copies.has_texture(key, assets)
            }
        }
    }
}

pub(super) enum Request {
    Mesh(MeshKey, Mesh),
    Texture(TextureKey, Texture),
}

pub(super) enum Arrival {
    Mesh { page: BlankPage, size: u64, placed: Placed },
    Texture(Filled),
}

/// What to do about an asset that is not resident.
pub(super) enum Route {
    Now,
    Later,
    Arrived(Arrival),
}

/// What one frame may still start.
pub(super) struct Allowance {
    bytes: u64,
    shares: u32,
}

impl Allowance {
    pub(super) fn for_frame(uploads: Uploads) -> Option<Self> {
        match uploads {
            Uploads::Wait => None,
            Uploads::Stream { bytes_per_frame } => {
                Some(Self { bytes: bytes_per_frame.max(1), shares: ASSETS_PER_FRAME * TINY_SHARES })
            }
        }
    }

    /// Takes from what is left, if anything is of each that is asked for.
    fn spend(&mut self, bytes: u64, shares: u32) -> bool {
        let allowed = (bytes == 0 || self.bytes > 0) && self.shares > 0;
        if allowed {
            self.bytes = self.bytes.saturating_sub(bytes);
            self.shares = self.shares.saturating_sub(shares);
        }
        allowed
    }
}

impl Compiler<'_, '_> {
    pub(super) fn route(
        &mut self,
        request: Request,
        revision: Revision,
        urgent: bool,
    ) -> Result<Route, Error> {
        let (ticket, size) = ((request.key(), revision), request.size());
        let allowance = self.allowance.as_mut().filter(|_| !urgent);
        let has_arrived = self.streamer.tickets.get(&ticket).map(Option::is_some);
        match (has_arrived, allowance) {
            (Some(true), allowance) => {
                let is_texture = matches!(request, Request::Texture(..));
                let shares = if is_texture { TEXTURE_SHARES } else { TINY_SHARES };
                if allowance.is_some_and(|allowance| !allowance.spend(0, shares)) {
                    return Ok(Route::Later);
                }
                match self.streamer.tickets.remove(&ticket).flatten() {
                    Some(Ok(result)) => result.map(Route::Arrived),
                    Some(Err(panic)) => resume_unwind(panic),
                    None => Ok(Route::Later),
                }
            }
            (_, None) => Ok(Route::Now),
            (Some(false), Some(_)) => Ok(Route::Later),
            (None, Some(allowance))
                if (size >= MIN_BACKGROUND_BYTES || request.makes_levels())
                    && self.streamer.is_available() =>
            {
                if allowance.spend(size, 1) {
                    self.streamer.send(request, revision)?;
                }
                Ok(Route::Later)
            }
            (None, Some(allowance)) => {
                let tiny = matches!(request, Request::Mesh(..)) && size < TINY_BYTES;
                let now = allowance.spend(size, if tiny { 1 } else { TINY_SHARES });
                Ok(if now { Route::Now } else { Route::Later })
            }
        }
    }

    /// Compiles a material, unless it is new and must wait for its textures or its turn.
    pub(super) fn material_when_ready(&mut self, id: MaterialId) -> Result<(), Error> {
        if self.allowance.is_some() && !self.resident.materials.contains_key(&id) {
            let material = self.assets.material(id).expect("the plan has checked the id");
            let ((_, material), mut ready) = (MaterialClass::of(material, self.gpu.info()), true);
            for (slot, binding) in material.read_textures() {
                ready &= self
                    .try_texture(TextureKey::of(&material, slot, binding, self.assets), false)?
                    .is_some();
            }
            if !(ready && self.allowance.as_mut().is_some_and(|allowance| allowance.spend(0, 1))) {
                return Ok(());
            }
        }
        self.material(id)
    }
}

type Ticket = (AssetKey, Revision);

/// How an upload ended. A panic resumes in the `prepare` that asks for the asset, as it would have
/// without the thread.
type Delivery = thread::Result<Result<Arrival, Error>>;

struct Worker {
    requests: Sender<(Request, Revision)>,
    results: Receiver<(Ticket, Delivery)>,
    thread: JoinHandle<()>,
}

/// The background's own handle to the device, and what it uploads with.
struct Background {
    /// Before the handle that collects it.
    uploader: Uploader,
    gpu: Box<Gpu>,
    /// The drawing handle's, which destroys all that has arrived.
    drawing_queue: DropQueue,
}

pub(super) struct Streamer {
    /// Until its thread is first needed.
    idle: Option<Background>,
    is_warm: bool,
    worker: Option<Worker>,
    /// What was sent, with its result once that is back.
    tickets: FxHashMap<Ticket, Option<Delivery>>,
}

impl Streamer {
    pub(super) fn new(background: Option<Box<Gpu>>, drawing_queue: &DropQueue) -> Self {
        let (uploader, drawing_queue) = (Uploader::for_background(), drawing_queue.clone());
        let idle = background.map(|gpu| Background { uploader, gpu, drawing_queue });
        Self { idle, is_warm: false, worker: None, tickets: FxHashMap::default() }
    }

    /// Pays now for the first use of the background's queue, which holds up other threads too.
    pub(super) fn warm_up(&mut self) -> Result<(), Error> {
        if let Some(background) = self.idle.as_mut().filter(|_| !self.is_warm) {
            background.gpu.guarded(|gpu| Ok(background.uploader.warm_up(gpu)?))?;
            self.is_warm = true;
        }
        Ok(())
    }

    /// Starts the thread if it has not been. Without one, assets are uploaded between frames.
    fn is_available(&mut self) -> bool {
        if let Some(background) = self.idle.take() {
            let ((requests, inbox), (outbox, results)) = (channel(), channel());
            let thread = thread::Builder::new().name("fire uploads".into());
            match thread.spawn(move || serve(background, &inbox, &outbox)) {
                Ok(thread) => self.worker = Some(Worker { requests, results, thread }),
                Err(error) => log::warn!("cannot start the upload thread: {error}"),
            }
        }
        self.worker.is_some()
    }

    fn send(&mut self, request: Request, revision: Revision) -> Result<(), DeviceError> {
        let ticket = (request.key(), revision);
        let sent = self.worker.as_ref().and_then(|w| w.requests.send((request, revision)).ok());
        sent.ok_or_else(|| DeviceError::Driver("the upload thread has ended".into()))?;
        self.tickets.insert(ticket, None);
        Ok(())
    }

    /// Takes in what the thread has finished.
    pub(super) fn collect(&mut self) {
        let Some(worker) = &self.worker else { return };
        self.tickets
            .extend(worker.results.try_iter().map(|(ticket, result)| (ticket, Some(result))));
    }

    /// Frees the results that `unwanted` picks.
    pub(super) fn discard(&mut self, unwanted: impl Fn(&AssetKey, Revision) -> bool) {
        self.tickets
            .retain(|(key, revision), result| result.is_none() || !unwanted(key, *revision));
    }
}

impl Drop for Streamer {
    /// Waits for the upload under way, and drops those that have not started.
    fn drop(&mut self) {
        if let Some(Worker { requests, results: _results, thread }) = self.worker.take() {
            drop(requests);
            if thread.join().is_err() {
                log::error!("the upload thread ended by a panic");
            }
        }
    }
}

fn serve(
    mut background: Background,
    inbox: &Receiver<(Request, Revision)>,
    outbox: &Sender<(Ticket, Delivery)>,
) {
    use std::sync::mpsc::TryRecvError::{Disconnected, Empty};
    // Requests are moved here first, which shows at once when the renderer has hung up.
    let mut queue = std::collections::VecDeque::new();
    loop {
        match inbox.try_recv() {
            Ok(request) => queue.push_back(request),
            Err(Disconnected) => break,
            Err(Empty) => {
                let Some((request, revision)) = queue.pop_front().or_else(|| inbox.recv().ok())
                else {
                    break;
                };
                let Background { uploader, gpu, drawing_queue } = &mut background;
                let upload = || gpu.guarded(|gpu| request.upload(gpu, uploader, drawing_queue));
                let result = catch_unwind(AssertUnwindSafe(upload));
                // The renderer listens until this thread has ended.
                _ = outbox.send(((request.key(), revision), result));
            }
        }
    }
}

impl Request {
    fn key(&self) -> AssetKey {
        match self {
            Self::Mesh(key, _) => AssetKey::Mesh(*key),
            Self::Texture(key, _) => AssetKey::Texture(*key),
        }
    }

    /// That takes too long for a frame, however small the mesh.
    fn makes_levels(&self) -> bool {
        matches!(self, Self::Mesh(key, _) if key.has_levels)
    }

    fn size(&self) -> u64 {
        match self {
            Self::Mesh(_, mesh) => estimated_size(mesh.data()),
            Self::Texture(_, texture) => texture.levels().map(|level| level.len() as u64).sum(),
        }
    }

    /// Returns when the device has the data, which then belongs to the handle that has `owner`.
    fn upload(
        &self,
        gpu: &mut Gpu,
        uploader: &mut Uploader,
        owner: &DropQueue,
    ) -> Result<Arrival, Error> {
        let mut upload = uploader.begin();
        let mut arrival = match self {
            Self::Texture(key, texture) => {
                Arrival::Texture(Filled::for_key(gpu, &mut upload, *key, texture)?)
            }
            Self::Mesh(key, mesh) => {
                let chain = key.has_levels.then(|| Chain::of(mesh)).flatten();
                let packed = Packed::with_levels(key.id, mesh, chain, gpu.info())?;
                let page = BlankPage::new(gpu, &mut upload, FIRST_BYTE + packed.size)?;
                let placed = packed.write(gpu, &mut upload, (*page.buffer, FIRST_BYTE))?;
                Arrival::Mesh { page, size: packed.size, placed }
            }
        };
        upload.finish(gpu)?;
        gpu.wait_for_all()?;
        match &mut arrival {
            Arrival::Texture(filled) => filled.hand_over(owner),
            Arrival::Mesh { page, .. } => page.hand_over(owner),
        }
        Ok(arrival)
    }
}
